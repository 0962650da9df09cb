"""EconML's causal forest on residuals and its regression forest on doubly robust scores."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from econml.grf import CausalForest, RegressionForest

from analysis.arrays import Floats, Ints
from analysis.fitting.dense import Dense
from analysis.fitting.explanation import Band, Curve, Explanation
from analysis.fitting.explanation_importance import held_out_gains
from analysis.fitting.explanation_inputs import forest_columns, leaf_size, standardized
from analysis.fitting.explanation_values import common_values, round_quantiles
from analysis.fitting.sample import Sample

_TREES = 64
_DEPTH = 4
_BINS = 16
_CURVES = 4
_CURVE_LEVELS = 10
_CURVE_SHARES = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True)
class _Coarse:
    """Columns cut into a few bins, so that none has many more chances of a lucky split."""

    dense: Dense
    cuts: tuple[Floats, ...]

    @classmethod
    def learn(cls, sample: Sample) -> Self:
        dense = forest_columns(sample.x, sample.categorical)
        return cls(dense, tuple(_cuts(column) for column in dense.apply(sample.x).T))

    def apply(self, x: Floats) -> Floats:
        columns = zip(self.cuts, self.dense.apply(x).T, strict=True)
        return np.column_stack([np.searchsorted(*pair) for pair in columns]).astype(np.float64)

    @property
    def feature(self) -> Ints:
        return np.array([column.feature for column in self.dense.columns])


@dataclass(frozen=True)
class _Fitted:
    forest: Any
    scale: float
    gains: Floats
    """By column."""

    def band(self, x: Floats) -> Band:
        return Band(*(self.scale * part[:, 0] for part in self.forest.predict(x, interval=True)))


def explain_offers(
    sample: Sample, means: Floats, scores: Floats, seed: int
) -> tuple[Explanation, ...]:
    coarse = _Coarse.learn(sample)
    x = coarse.apply(sample.x)
    settings = {
        "n_estimators": _TREES,
        "max_depth": _DEPTH,
        "min_samples_leaf": leaf_size(sample),
        "max_samples": 0.5,
        "max_features": min(x.shape[1], 2 + round(2 * np.sqrt(x.shape[1]))),
        "n_jobs": 1,
        "random_state": seed,
    }
    forests = (
        {
            "causal": _causal(sample, x, means, offer, settings),
            "regression": _regression(x, scores[:, offer - 1], settings),
        }
        for offer in range(1, sample.arms)
    )
    typical = _typical_row(sample)
    return tuple(_explain(pair, sample, coarse, typical) for pair in forests)


def _causal(sample: Sample, x: Floats, means: Floats, offer: int, settings: dict) -> _Fitted:
    """Athey, Tibshirani and Wager's (2019) forest, on the rows of this offer and the control."""
    rows = np.isin(sample.arm, (0, offer))
    chances = sample.propensity[rows]
    chance = chances[:, offer] / (chances[:, 0] + chances[:, offer])
    expected = chance * means[rows, offer] + (1 - chance) * means[rows, 0]
    treatment = (sample.arm[rows] == offer) - chance.astype(np.float64)
    outcome, scale = standardized(sample.outcome[rows] - expected)
    forest = CausalForest(**settings).fit(x[rows], treatment, outcome)
    return _Fitted(forest, scale, held_out_gains(forest, x[rows], treatment, outcome))


def _regression(x: Floats, scores: Floats, settings: dict) -> _Fitted:
    outcome, scale = standardized(scores)
    forest = RegressionForest(**settings).fit(x, outcome)
    return _Fitted(forest, scale, held_out_gains(forest, x, np.ones(len(x)), outcome))


def _explain(
    forests: dict[str, _Fitted], sample: Sample, coarse: _Coarse, typical: Floats
) -> Explanation:
    importance = {
        name: _shares(np.bincount(coarse.feature, fitted.gains, len(typical)))
        for name, fitted in forests.items()
    }
    curves: list[Curve] = []
    for feature in Explanation(importance).ranked():
        values = _curve_values(sample, feature)
        if len(values) > 1:
            rows = np.tile(typical, (len(values), 1))
            rows[:, feature] = values
            bands = {name: fitted.band(coarse.apply(rows)) for name, fitted in forests.items()}
            curves.append(Curve(feature, values, bands))
        if len(curves) == _CURVES:
            break
    return Explanation(importance, tuple(curves))


def _cuts(column: Floats) -> Floats:
    distinct = np.unique(column)
    if len(distinct) <= _BINS:
        return distinct[:-1]
    return np.unique(np.quantile(column, np.arange(1, _BINS) / _BINS, method="lower"))


def _shares(gains: Floats) -> Floats:
    positive = np.maximum(gains, 0)
    return positive / (positive.sum() or 1)


def _typical_row(sample: Sample) -> Floats:
    """Each number's median and each category's commonest level, which has code 0."""
    row = np.zeros(len(sample.categorical), sample.x.dtype)
    for feature, values in enumerate(sample.x.T):
        if not sample.categorical[feature] and not np.isnan(values).all():
            row[feature] = np.nanquantile(values, 0.5, method="lower")
    return row


def _curve_values(sample: Sample, feature: int) -> Floats:
    values = sample.x[:, feature]
    common = np.sort(common_values(values, None, _CURVE_LEVELS))
    if sample.categorical[feature] or np.isin(values[~np.isnan(values)], common).all():
        return common
    return round_quantiles(values, _CURVE_SHARES)
