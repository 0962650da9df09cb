"""Other tools' estimates of each new customer's uplift. All know that the test was randomized."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from econml.dml import CausalForestDML
from lightgbm import LGBMRegressor
from sklearn.dummy import DummyClassifier

from analysis.arrays import Floats

HERE = Path(__file__).parent
LARGE = 20_000
"""Forests are tuned on at most this many rows, and grf grows fewer trees on more."""

Peer = Callable[[pd.DataFrame, pd.DataFrame], Floats]


def run_peer(name: str, test: pd.DataFrame, new: pd.DataFrame) -> Floats:
    train = pd.get_dummies(test, dtype=int)
    columns = train.columns.drop(["arm", "y"])
    return PEERS[name](train, pd.get_dummies(new, dtype=int).reindex(columns=columns, fill_value=0))


def _external(command: list[str], options: list[str], train: pd.DataFrame, new: pd.DataFrame):
    with tempfile.TemporaryDirectory() as name:
        train.to_csv(Path(name, "train.csv"), index=False)
        new.to_csv(Path(name, "new.csv"), index=False)
        subprocess.run([*command, name, *options], check=True, stdout=subprocess.DEVNULL)
        return pd.read_csv(Path(name, "uplift.csv"))["uplift"].to_numpy()


def _grf(train: pd.DataFrame, new: pd.DataFrame, tune: str, trees: int) -> Floats:
    options = [tune, str(200 if len(train) > LARGE else trees), str(LARGE)]
    return _external(["Rscript", str(HERE / "grf.R")], options, train, new)


def _causalml(train: pd.DataFrame, new: pd.DataFrame) -> Floats:
    python = os.environ.get("CAUSALML_PYTHON", "python")
    return _external([python, str(HERE / "causalml_r_learner.py")], [], train, new)


def _econml(train: pd.DataFrame, new: pd.DataFrame, tune: bool) -> Floats:
    outcome_model = LGBMRegressor(n_jobs=1, verbose=-1) if len(train) > LARGE else "auto"
    forest = CausalForestDML(
        model_y=outcome_model,
        model_t=DummyClassifier(),
        discrete_treatment=True,
        n_jobs=1,
        random_state=1,
    )
    x = train[new.columns].to_numpy(float)
    if tune:
        forest.tune(train["y"][:LARGE], train["arm"][:LARGE], X=x[:LARGE])
    return forest.fit(train["y"], train["arm"], X=x).effect(new.to_numpy(float))


def _s_learner(train: pd.DataFrame, new: pd.DataFrame) -> Floats:
    model = LGBMRegressor(n_jobs=1, verbose=-1, random_state=1)
    model.fit(train[[*new.columns, "arm"]].to_numpy(float), train["y"])
    without, with_offer = (model.predict(new.assign(arm=arm).to_numpy(float)) for arm in (0, 1))
    return with_offer - without


PEERS: dict[str, Peer] = {
    "grf tuned": partial(_grf, tune="all", trees=2000),
    "grf": partial(_grf, tune="none", trees=500),
    "EconML tuned": partial(_econml, tune=True),
    "EconML": partial(_econml, tune=False),
    "CausalML R": _causalml,
    "LightGBM S": _s_learner,
}
