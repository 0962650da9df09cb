"""The best linear projection of the effect on terms, and the regressions shown beside it."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats
from analysis.evaluation.drivers.terms import Terms
from analysis.fitting.explanation_inputs import inverse_chances
from analysis.fitting.sample import Sample
from analysis.stats.estimate import Estimate
from analysis.stats.regression import (
    Design,
    JointInference,
    Regression,
    collinear_columns,
    joint_inference,
)


@dataclass(frozen=True)
class Projection:
    slopes: dict[str, Estimate]
    joint: JointInference

    def joint_interval(self, term: str) -> tuple[float, float]:
        slope = self.slopes[term]
        reach = self.joint.critical_value * slope.se
        return slope.estimate - reach, slope.estimate + reach

    def clearest(self) -> list[str]:
        return sorted(self.slopes, key=self._t, reverse=True)

    def findings(self) -> list[str]:
        return [term for term in self.clearest() if self._t(term) > self.joint.critical_value]

    def _t(self, term: str) -> float:
        return abs(self.slopes[term].estimate) / self.slopes[term].se


def project(terms: Terms, design: Design, scores: Floats, seed: int) -> Projection:
    """Least squares of doubly robust scores on the terms (Semenova and Chernozhukov 2021)."""
    fit = design.fit(scores)
    return Projection(slopes(terms, fit), joint_inference(design, fit, seed))


def slopes(terms: Terms, fit: Regression) -> dict[str, Estimate]:
    """The last coefficients, one for each term, in the terms' own units."""
    first = len(fit.coefficients) - len(terms.kept)
    numbered = enumerate(terms.kept, first)
    return {term.name: fit.estimate(place).scaled(1 / term.sd) for place, term in numbered}


def treatment_regression(sample: Sample) -> list[Estimate]:
    """The control's mean, then each offer's gap from it, with plain HC3 errors."""
    x = np.array([np.ones(len(sample)), *(sample.arm == k for k in range(1, sample.arms))]).T
    fit = Design(x, sample.cluster, inverse_chances(sample)).fit(sample.outcome.astype(np.float64))
    errors = np.sqrt(fit.covariance.diagonal())
    return [Estimate(float(b), float(se)) for b, se in zip(fit.coefficients, errors, strict=True)]


def interactions(terms: Terms, sample: Sample, offer: int) -> dict[str, Estimate]:
    """The products' coefficients in a regression of outcome on offer, terms and their products.

    Empty if the terms do not vary within both arms.
    """
    rows = np.flatnonzero(np.isin(sample.arm, (0, offer)))
    main = terms.x[rows]
    x = np.hstack([main, main * (sample.arm[rows, None] == offer)])
    if collinear_columns(x):
        return {}
    weights = inverse_chances(sample)
    design = Design(
        x,
        None if sample.cluster is None else sample.cluster[rows],
        None if weights is None else weights[rows],
    )
    return slopes(terms, design.fit(sample.outcome[rows].astype(np.float64)))
