"""Boosted trees (Ke et al. 2017) that stop as soon as they no longer help on rows set aside."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from analysis.arrays import Floats, Mask

MOST_TREES = 120
PATIENCE = 6
SMALLEST_LEAF = 20
SETTINGS = {
    "objective": "l2",
    "learning_rate": 0.15,
    "num_leaves": 8,
    "max_bin": 63,
    "bin_construct_sample_cnt": 5000,
    "min_sum_hessian_in_leaf": 0,
    "boost_from_average": False,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass(frozen=True)
class Trees:
    """Kept as text, so that a stored fit loads without importing LightGBM."""

    text: str

    def predict(self, x: np.ndarray) -> Floats:
        return np.asarray(_booster(self.text).predict(x, num_threads=1))


@lru_cache(maxsize=32)
def _booster(text: str) -> Any:
    import lightgbm

    return lightgbm.Booster(model_str=text)


def grow_trees(
    x: np.ndarray,
    categorical: tuple[bool, ...],
    residual: Floats,
    weight: Floats | None,
    set_aside: Mask,
    seed: int,
) -> Trees | None:
    """Trees that predict `residual` better than zero does, or None if there are none."""
    import lightgbm

    if min(set_aside.sum(), (~set_aside).sum()) < 2 * SMALLEST_LEAF or not residual.any():
        return None
    leaf = max(SMALLEST_LEAF, int(len(x) ** 0.5))
    settings = SETTINGS | {"min_data_in_leaf": leaf, "seed": seed % 2**31}
    weight = np.ones(len(x)) if weight is None else weight / weight.mean()
    categories = np.flatnonzero(categorical).tolist()
    train = lightgbm.Dataset(
        x[~set_aside], residual[~set_aside], weight=weight[~set_aside], params=settings
    ).set_categorical_feature(categories)
    check = train.create_valid(
        x[set_aside], residual[set_aside], weight[set_aside], params=settings
    )
    booster = lightgbm.Booster(settings, train).add_valid(check, "set aside")
    losses = [float(np.average(residual[set_aside] ** 2, weights=weight[set_aside]))]
    while len(losses) <= min(MOST_TREES, np.argmin(losses) + PATIENCE) and not booster.update():
        losses.append(booster.eval_valid()[0][2])
    best = int(np.argmin(losses))
    return Trees(booster.model_to_string(num_iteration=best)) if best else None
