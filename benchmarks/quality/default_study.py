"""Accuracy and calibration on the simulator behind the default study."""

import numpy as np
import pandas as pd

from analysis.simulation.default_study import COST, MARGIN
from analysis.simulation.email import email_experiment
from benchmarks.quality.product import analyze
from benchmarks.quality.real_data import HILLSTROM

TRAINING_ROWS = 10_000
SEEDS = range(1, 11)


def table() -> pd.DataFrame:
    variants = {"As in study.yml, with `visit`": ["visit"], "Spend alone": []}
    rows = {name: _mean_figures(funnel) for name, funnel in variants.items()}
    return pd.DataFrame(rows).T.rename_axis("Learning from").round(2)


def _mean_figures(funnel: list[str]) -> pd.Series:
    means = pd.DataFrame([_figures(seed, funnel) for seed in SEEDS]).mean()
    means["Expected ÷ true profit"] = means.pop("expected") / means.pop("true")
    return means


def _figures(seed: int, funnel: list[str]) -> dict[str, float]:
    people = email_experiment(2 * TRAINING_ROWS, seed)
    people = people.assign(arm=(people["segment"] == "E-Mail").astype(int), y=people["spend"])
    train, new = people[:TRAINING_ROWS], people[TRAINING_ROWS:]
    listed = analyze(train, features=HILLSTROM, funnel=funnel, margin=MARGIN, cost=COST).score(new)
    uplift, truth = listed["uplift"].to_numpy(), new["true_uplift"].to_numpy()
    profit = MARGIN * np.array([uplift, truth]) - COST
    expected, true = (profit * (profit[0] > 0)).mean(axis=1)
    return {
        "RMSE ($)": np.sqrt(np.mean((uplift - truth) ** 2)),
        "Rank correlation": pd.Series(uplift).corr(pd.Series(truth), method="spearman"),
        "expected": expected,
        "true": true,
    }
