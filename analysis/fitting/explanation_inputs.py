"""Rows, columns and leaf sizes for EconML's forests."""

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.fitting.dense import Column, Dense
from analysis.fitting.sample import Sample

_MOST_LEVELS = 20
_LEVEL_COLUMNS = 200
_LEAF_ROWS_PER_ARM = 25
_LEAF_BUYERS = 4


def forest_columns(x: Floats, categorical: tuple[bool, ...]) -> Dense:
    """At least one column, and fewer levels of each category where there are many categories."""
    levels = np.clip(_LEVEL_COLUMNS // max(sum(categorical), 1), 3, _MOST_LEVELS)
    dense = Dense.learn(x, categorical, int(levels))
    return dense if dense.columns else Dense((Column(0),))


def standardized(values: Floats) -> tuple[Floats, float]:
    """Values in standard deviations, and that unit.

    Single precision drops the last digits, where a change of units could tip a tied split.
    """
    scale = float(np.std(values, dtype=np.float64)) or float(np.abs(values).max()) or 1.0
    return (values / scale).astype(np.float32).astype(np.float64), scale


def one_row_each(sample: Sample, seed: int) -> Ints:
    """A random row of each customer, since the forests take rows to be independent."""
    if sample.cluster is None:
        return np.arange(len(sample))
    shuffled = np.random.default_rng(seed).permutation(len(sample))
    return np.sort(shuffled[np.unique(sample.cluster[shuffled], return_index=True)[1]])


def leaf_size(sample: Sample) -> int:
    """Large enough to hold every arm and a few buyers, and small enough to allow a split."""
    smallest_arm = sample.propensity.mean(axis=0).min()
    buyers = max(np.count_nonzero(sample.outcome), 1) / len(sample)
    wanted = max(_LEAF_ROWS_PER_ARM / smallest_arm, _LEAF_BUYERS / buyers, len(sample) / 200)
    return max(round(min(wanted, len(sample) / 25)), 5)


def inverse_chances(sample: Sample) -> Floats | None:
    """Row weights that make the arms alike, averaging about 1. None where chances do not vary."""
    if not np.ptp(sample.propensity, axis=0).any():
        return None
    usual = sample.propensity.mean(axis=0, dtype=np.float64)
    return usual[sample.arm] / sample.propensity[np.arange(len(sample)), sample.arm]
