"""EconML's causal forest on residuals and its regression forest on doubly robust scores."""

from dataclasses import dataclass

import numpy as np
from econml.grf import CausalForest, RegressionForest

from analysis.arrays import Floats
from analysis.fitting.explanation import Band, Curve, Explanation
from analysis.fitting.explanation_inputs import Columns, forest_settings, standardized
from analysis.fitting.explanation_trees import GrownForest
from analysis.fitting.explanation_values import common_values, round_quantiles
from analysis.fitting.sample import Sample

_TREES = 48
_DEPTH = 5
_BINS = 16
"""So that no column has many more chances of a lucky split than another."""
_CURVES = 4
_CURVE_LEVELS = 10
_CURVE_SHARES = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True)
class _Fitted:
    forest: GrownForest
    scale: float

    def band(self, x: Floats) -> Band:
        return Band(*(self.scale * part for part in self.forest.effects(x)))


def explain_offers(
    sample: Sample, means: Floats, scores: Floats, seed: int
) -> tuple[Explanation, ...]:
    coarse = Columns.learn(sample.x, sample.categorical).coarsened(sample.x, _BINS)
    x, typical = coarse.apply(sample.x), _typical_row(sample)
    explanations = []
    for offer in range(1, sample.arms):
        # Other offers' rows say nothing of this one's effect.
        rows = np.isin(sample.arm, (0, offer))
        pair, pair_x = sample.take(rows), x[rows]
        chance = pair.propensity[:, offer] / pair.propensity[:, [0, offer]].sum(axis=1)
        settings = forest_settings(pair, x.shape[1], seed)
        settings |= {"n_estimators": _TREES, "max_depth": _DEPTH, "inference": False}
        residual = pair.outcome - chance * means[rows, offer] - (1 - chance) * means[rows, 0]
        treatment = (pair.arm == offer) - chance.astype(np.float64)
        pair_scores = _among_pair(scores[rows, offer - 1], means[rows], pair, offer)
        forests = {
            "causal": _causal(pair_x, treatment, residual, settings),
            "regression": _regression(pair_x, pair_scores, settings),
        }
        explanations.append(_explain(forests, sample, coarse, typical))
    return tuple(explanations)


def _among_pair(scores: Floats, means: Floats, pair: Sample, offer: int) -> Floats:
    """Scores as they would be had the test held only this offer and the control."""
    modelled = means[:, offer] - means[:, 0]
    return modelled + (scores - modelled) * pair.propensity[:, [0, offer]].sum(axis=1)


def _causal(x: Floats, treatment: Floats, residual: Floats, settings: dict) -> _Fitted:
    """Athey, Tibshirani and Wager's (2019) forest, on residuals of treatment and outcome."""
    outcome, scale = standardized(residual)
    forest = CausalForest(**settings).fit(x, treatment, outcome)
    return _Fitted(GrownForest(forest, x, treatment, outcome), scale)


def _regression(x: Floats, scores: Floats, settings: dict) -> _Fitted:
    outcome, scale = standardized(scores)
    forest = RegressionForest(**settings).fit(x, outcome)
    return _Fitted(GrownForest(forest, x, np.ones(len(x)), outcome), scale)


def _explain(
    forests: dict[str, _Fitted], sample: Sample, coarse: Columns, typical: Floats
) -> Explanation:
    importance = {
        name: _shares(np.bincount(coarse.feature, fitted.forest.gains(), len(typical)))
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
