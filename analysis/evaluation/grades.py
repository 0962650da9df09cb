"""How well predicted effects match held-out customers."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.stats.estimate import Estimate, mean_estimate, standard_error
from analysis.stats.ranks import Ranking

_GROUPS = 5


@dataclass(frozen=True)
class Group:
    share: float
    predicted: float
    observed: Estimate
    true: float | None


def calibration(predicted: Floats, scores: Floats, cluster: Ints | None) -> Estimate | None:
    """The slope of the scores on centred predictions (Chernozhukov, Demirer, Duflo and
    Fernández-Val): 1 if predicted differences are to scale, 0 if they are noise."""
    if np.ptp(predicted) == 0:
        return None
    centred = predicted - predicted.mean()
    weight = centred / np.sum(centred**2)
    slope = float(np.sum(weight * scores))
    residual = scores - scores.mean() - slope * centred
    return Estimate(slope, standard_error(weight * residual, cluster))


def uplift_groups(
    ranking: Ranking, predicted: Floats, scores: Floats, truth: Floats | None, cluster: Ints | None
) -> list[Group]:
    """Predicted against observed effects in fifths of `ranking`, from its bottom up."""
    fifth = (ranking.midpoint() * _GROUPS).astype(int)
    members = [fifth == place for place in reversed(range(_GROUPS))]
    return [
        Group(
            share=float(rows.mean()),
            predicted=float(predicted[rows].mean()),
            observed=mean_estimate(scores[rows], None if cluster is None else cluster[rows]),
            true=None if truth is None else float(truth[rows].mean()),
        )
        for rows in members
        if rows.any()
    ]


def rmse(predicted: Floats, truth: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - truth) ** 2)))
