"""A readable stand-in for the list: at most four segments, each with one action."""

import keyword
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

import numpy as np

from analysis.arrays import Floats, Ints, Mask
from analysis.inputs.experiment import Feature
from analysis.policy.rules import EPOCH

MOST_SEGMENTS = 4
SMALLEST_GROUP = 20
"""No level or segment with fewer customers is ever named."""
_COMMON_LEVELS = 12
_QUANTILES = np.arange(1, 20) / 20
_OPPOSITE = {"<=": ">", "==": "!=", "blank": "known"}


@dataclass(frozen=True)
class Condition:
    feature: str
    operator: str
    value: float | str | None
    or_blank: bool = False

    def __str__(self) -> str:
        plain = self.feature.isidentifier() and not keyword.iskeyword(self.feature)
        name = self.feature if plain else f"`{self.feature}`"
        if self.value is None:
            return f"blank({name})" if self.operator == "blank" else f"not blank({name})"
        value = repr(self.value) if isinstance(self.value, str) else f"{self.value:.12g}"
        test = f"{name} {self.operator} {value}"
        return f"({test} or blank({name}))" if self.or_blank else test


@dataclass(frozen=True)
class Segment:
    conditions: tuple[Condition, ...]
    offer: int | None

    @property
    def expression(self) -> str:
        return " and ".join(map(str, self.conditions))


@dataclass(frozen=True)
class _Question:
    yes: Condition
    no: Condition
    answer: Mask


@dataclass(frozen=True)
class _Leaf:
    conditions: tuple[Condition, ...]
    rows: Mask


def find_segments(features: tuple[Feature, ...], x: Floats, reward: Floats) -> list[Segment]:
    """Split greedily on `reward` (rows by offers, as a model predicts it), and keep the fewest
    segments that earn nearly as much as any. Empty if one action for all does as well."""
    questions = [q for place, f in enumerate(features) for q in _questions(f, x[:, place])]
    if not questions:
        return []
    answers = np.array([question.answer for question in questions], np.float32)
    stages = [[_Leaf((), np.ones(len(x), bool))]]
    while len(stages) < MOST_SEGMENTS:
        leaves = stages[-1]
        merits = np.array([_merits(answers, reward, leaf.rows) for leaf in leaves])
        place, best = np.unravel_index(merits.argmax(), merits.shape)
        if merits[place, best] <= 0:
            break
        stages.append(
            [*leaves[:place], *_split(leaves[place], questions[best]), *leaves[place + 1 :]]
        )
    earned = np.array([sum(_best(reward[leaf.rows].sum(axis=0)) for leaf in s) for s in stages])
    if earned.max() - earned[0] <= 1e-9 * np.abs(reward).sum():
        return []
    enough = earned - earned[0] >= 0.97 * (earned.max() - earned[0])
    leaves = stages[int(enough.argmax())]
    return [Segment(leaf.conditions, _action(reward[leaf.rows].sum(axis=0))) for leaf in leaves]


def _best(totals: Floats) -> Floats:
    return np.maximum(totals.max(axis=-1), 0)


def _action(totals: Floats) -> int | None:
    return int(totals.argmax()) if totals.max() > 0 else None


def _merits(answers: Floats, reward: Floats, rows: Mask) -> Floats:
    """What each question would earn in a leaf. Separating the rewards breaks ties, which lets a
    first split that changes no action open the way to a second that does."""
    size, total = rows.sum(), reward[rows].sum(axis=0)
    sums = answers @ (np.column_stack([rows, reward * rows[:, None]])).astype(np.float32)
    count, yes = sums[:, 0], sums[:, 1:]
    earned = _best(yes) + _best(total - yes) - _best(total)
    separation = np.abs(yes - np.outer(count, total) / size).max(axis=1)
    large_enough = np.minimum(count, size - count) >= max(SMALLEST_GROUP, 0.01 * len(rows))
    return np.where(large_enough, earned + 0.05 * separation, 0)


def _split(leaf: _Leaf, question: _Question) -> Iterator[_Leaf]:
    for condition, rows in ((question.yes, question.answer), (question.no, ~question.answer)):
        earlier = [old for old in leaf.conditions if not _supersedes(condition, old)]
        yield _Leaf((*earlier, condition), leaf.rows & rows)


def _supersedes(new: Condition, old: Condition) -> bool:
    tightens = new.operator == old.operator and new.operator in ("<=", ">")
    return new.feature == old.feature and (tightens or new.operator == "==")


def _questions(feature: Feature, values: Floats) -> Iterator[_Question]:
    blank = np.isnan(values)

    def ask(test: Literal["<=", "==", "blank"], value: float | str | None, yes: Mask) -> _Question:
        no = Condition(feature.name, _OPPOSITE[test], value, test != "blank" and bool(blank.any()))
        return _Question(Condition(feature.name, test, value), no, yes)

    if blank.any():
        yield ask("blank", None, blank)
    if blank.all():
        return
    if feature.kind == "category":
        for code, level in enumerate(feature.levels[:_COMMON_LEVELS]):
            yield ask("==", level, values == code)
        return
    for cut in _round_cuts(values[~blank], feature):
        is_date = feature.kind == "date"
        yield ask("<=", str(EPOCH + timedelta(cut)) if is_date else cut, values <= cut)


def _round_cuts(values: Floats | Ints, feature: Feature) -> list[float]:
    cuts = np.quantile(values, _QUANTILES, method="lower")
    span = float(cuts[-1] - cuts[0])
    digits = 0 if feature.kind == "date" or span == 0 else 2 - int(np.floor(np.log10(span)))
    return sorted({round(float(cut), digits) for cut in cuts})
