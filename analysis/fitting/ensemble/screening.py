"""Score tens of thousands of terms from histograms, and keep those that deserve a closer look."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints, Mask
from analysis.fitting.ensemble.bins import BINS
from analysis.fitting.ensemble.shapes import PAIRED, SHAPES, Kind, Shapes
from analysis.fitting.ensemble.surface import factors, term_ids

PAIRS = 45
FROM_EACH_BLOCK = 5
ROWS_TO_FIND_PAIRS = 20_000


@dataclass(frozen=True)
class Slopes:
    """The log likelihood's derivatives at each row."""

    bins: Ints
    treated: Mask
    gradient: Floats
    without_effect: Floats
    """What the gradient would be had the fit found no differences in the offer's effect."""
    curvature: Floats


@dataclass(frozen=True)
class Terms:
    ids: Ints
    kind: Ints
    prior: Floats
    """Each term's share of its kind's plausibility."""
    gradient: Floats
    """Terms by arms."""

    def take(self, ids: Ints) -> "Terms":
        order = np.argsort(self.ids)
        rows = order[np.searchsorted(self.ids, ids, sorter=order)]
        return Terms(ids, self.kind[rows], self.prior[rows], self.gradient[rows])


@dataclass(frozen=True)
class _Blocks:
    """Arrays of blocks (features or pairs) by terms. Sums have leading axes, then arms."""

    ids: Ints
    kind: Ints
    prior: Floats
    sums: Floats
    """Of the term times the gradient, the gradient without effect, and the curvature."""
    squares: Floats


def screen(
    slopes: Slopes, shapes: Shapes, relevance: Floats, kept: Ints, scale: float, wanted: int
) -> tuple[Terms, Ints]:
    """Every term looked at, `kept` among them, and the ids of the most promising ones."""
    weights = (slopes.gradient, slopes.without_effect, slopes.curvature)
    cells = slopes.bins + slopes.treated * np.uint8(BINS)
    alone = _alone(cells, weights, shapes, relevance)
    totals = alone.sums[:, :, :1, :1]
    pairs, shares = _pairs(slopes, shapes, relevance, kept)
    groups = [alone, _paired(cells, slopes.bins, weights, shapes, pairs, shares)]
    found = [_best(blocks, totals, scale) for blocks in groups]
    ids, evidence = (np.concatenate(arrays, axis=1) for arrays in zip(*found, strict=True))
    promising = np.take_along_axis(ids, np.argsort(-evidence, axis=1, kind="stable"), axis=1).T
    promising = promising[np.inf > np.sort(-evidence, axis=1).T]
    first_seen = np.sort(np.unique(promising, return_index=True)[1])
    terms = Terms(
        *(
            np.concatenate([getattr(b, f).ravel() for b in groups])
            for f in ("ids", "kind", "prior")
        ),
        np.concatenate([blocks.sums[0].reshape(2, -1) for blocks in groups], axis=1).T,
    )
    return terms, promising[first_seen[:wanted]]


def _alone(cells: Ints, weights: tuple[Floats, ...], shapes: Shapes, relevance: Floats) -> _Blocks:
    counts = np.array([_histograms(column, weights, 2 * BINS) for column in cells])
    counts = counts.reshape(-1, 3, 2, BINS).transpose(1, 2, 0, 3)[..., None].astype(np.float32)
    prior = np.zeros(shapes.alone.shape)
    for kind in (Kind.LINE, Kind.CURVE, Kind.STEP):
        within = _shares(shapes.alone * (shapes.kind == kind))
        prior += within * _shares(within.any(axis=1) * (1 + 2 * relevance))[:, None]
    feature = np.arange(len(cells))[:, None]
    return _Blocks(
        term_ids(feature, np.arange(SHAPES), feature, 0),
        shapes.kind,
        prior,
        (shapes.values @ counts)[..., 0],
        (shapes.values**2 @ counts[2])[..., 0],
    )


def _paired(
    cells: Ints, bins: Ints, weights: tuple[Floats, ...], shapes: Shapes, pairs: Ints, share: Floats
) -> _Blocks:
    size = 2 * BINS * BINS
    counts = np.array(
        [_histograms(cells[i] * np.uint16(BINS) + bins[j], weights, size) for i, j in pairs.T],
        np.float32,
    )
    counts = counts.reshape(-1, 3, 2, BINS, BINS).transpose(1, 2, 0, 3, 4)
    left, right = shapes.values[pairs, :PAIRED]
    right = right.transpose(0, 2, 1)
    flat = (len(share), PAIRED**2)
    step = shapes.kind[pairs, :PAIRED] == Kind.STEP
    flag = step | (shapes.values[pairs, :PAIRED].min(axis=-1) == 0) & (
        shapes.kind[pairs, :PAIRED] == Kind.LINE
    )
    kind = np.where(_outer(flag), Kind.BOX, Kind.PRODUCT)
    within = _shares(shapes.paired[pairs, :PAIRED] * flag)
    smooth = _shares(shapes.paired[pairs, :PAIRED] * ~flag)
    prior = _outer(within) + _shares(_outer(smooth + 0.5 * within) * (kind == Kind.PRODUCT))
    place = np.arange(PAIRED)
    ids = term_ids(pairs[0, :, None, None], place[:, None], pairs[1, :, None, None], place)
    return _Blocks(
        ids.reshape(flat),
        kind,
        prior * share[:, None],
        (left @ counts @ right).reshape(3, 2, *flat),
        (left**2 @ counts[2] @ right**2).reshape(2, *flat),
    )


def _pairs(slopes: Slopes, shapes: Shapes, relevance: Floats, kept: Ints) -> tuple[Ints, Floats]:
    """The pairs of features to scan, and each one's share of all pairs' plausibility."""
    count = len(relevance)
    pairs = np.array(np.triu_indices(count, 1))
    weight = shapes.paired.any(axis=1) * (1 + max(count / 2, 3) * relevance)
    share = _shares(weight[pairs].prod(axis=0))
    if len(share) <= PAIRS:
        return pairs, share
    promise = np.log(share + 1e-30) + _product_evidence(slopes, shapes)[*pairs]
    in_use = np.zeros((count, count), bool)
    in_use[*(factors(kept) // SHAPES)] = True
    chosen = in_use[*pairs]
    chosen[np.argsort(-promise, kind="stable")[:PAIRS]] = True
    return pairs[:, chosen], share[chosen]


def _product_evidence(slopes: Slopes, shapes: Shapes) -> Floats:
    """Finds features that matter only together, under either arm."""
    every = 1 + len(slopes.treated) // ROWS_TO_FIND_PAIRS
    evidence = np.zeros((len(slopes.bins),) * 2)
    for arm in (slopes.treated, ~slopes.treated):
        rows = np.flatnonzero(arm)[::every]
        lines = np.take_along_axis(shapes.values[:, 1], slopes.bins[:, rows], axis=1)
        information = np.outer(*[np.square(lines).sum(axis=1) / max(len(rows), 1)] * 2)
        score = (lines * slopes.gradient[rows].astype(np.float32)) @ lines.T
        evidence += score**2 / (2 * information * slopes.curvature[rows].sum() + 1e-9)
    return np.maximum(evidence - 3, 0)


def _best(blocks: _Blocks, totals: Floats, scale: float) -> tuple[Ints, Floats]:
    """Each block's best terms and their log posterior odds, in three roles: as part of the
    baseline, as an addition to the effect found so far, and as the only effect."""
    mean = blocks.sums[2] / (totals[2] + 1e-9)
    information = np.maximum(blocks.squares - mean * blocks.sums[2], 1e-9)
    score = blocks.sums[:2] - mean * totals[:2]
    pooled = information.sum(axis=0)
    contrast = (score[:, 1] * information[0] - score[:, 0] * information[1]) / pooled
    as_effect = np.maximum(
        _log_bayes_factor(score[:, 1], information[1], scale),
        _log_bayes_factor(contrast, information.prod(axis=0) / pooled, scale),
    )
    as_baseline = _log_bayes_factor(score[:1].sum(axis=1), pooled, scale)
    with np.errstate(divide="ignore"):
        evidence = np.concatenate([as_baseline, as_effect]) + np.log(blocks.prior)
    top = np.argpartition(-evidence, FROM_EACH_BLOCK, axis=-1)[..., :FROM_EACH_BLOCK]
    ids, evidence = (np.take_along_axis(a, top, -1) for a in (blocks.ids[None], evidence))
    return ids.reshape(3, -1), evidence.reshape(3, -1)


def _log_bayes_factor(score: Floats, information: Floats, scale: float) -> Floats:
    precision = information + scale**-2
    return (score**2 / precision - np.log(precision * scale**2)) / 2


def _histograms(cell: Ints, weights: tuple[Floats, ...], size: int) -> list[Floats]:
    cell = cell.astype(np.intp)
    return [np.bincount(cell, weight, size) for weight in weights]


def _outer(both: np.ndarray) -> np.ndarray:
    return (both[0, :, :, None] * both[1, :, None, :]).reshape(both.shape[1], PAIRED**2)


def _shares(weights: Floats) -> Floats:
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-30)
