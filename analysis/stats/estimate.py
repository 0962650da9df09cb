"""An estimate with its standard error, and the influence values that give one."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from analysis.arrays import Floats, Ints

Z95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """A number, its standard error and its 95% interval."""

    estimate: float
    se: float

    @property
    def low(self) -> float:
        return self.estimate - Z95 * self.se

    @property
    def high(self) -> float:
        return self.estimate + Z95 * self.se

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.estimate * factor, self.se * abs(factor))

    def to_json(self) -> dict[str, float]:
        return {"estimate": self.estimate, "se": self.se, "low": self.low, "high": self.high}

    def __str__(self) -> str:
        return f"{self.estimate:.4g} (95% interval {self.low:.4g} to {self.high:.4g})"


def standard_error(influence: Floats, cluster: Ints | None = None) -> float:
    """From each row's contribution to an estimate's error. Rows of one cluster move together."""
    totals = influence if cluster is None else np.bincount(cluster, influence)
    count = len(totals) if cluster is None else np.count_nonzero(np.bincount(cluster))
    return float(np.sqrt(np.einsum("i,i", totals, totals) * count / max(count - 1, 1)))


def mean_estimate(values: Floats, cluster: Ints | None = None) -> Estimate:
    """The mean of `values`, with a cluster-robust standard error. Clusters are numbered from 0."""
    values = np.asarray(values, np.float64)
    mean = float(values.mean())
    return Estimate(mean, standard_error(values - mean, cluster) / len(values))
