"""Labels that stand beside their marks, in place of a legend."""

import textwrap

from matplotlib.axes import Axes

from analysis.report.charts.marks import Guide, Line, Plot, Points
from analysis.report.words import shorten, width

_LINE_INCHES = 0.165
_AXIS_INCHES = 0.7


def wrap(text: str, room: int) -> str:
    """At most three lines, each about `room` Latin letters wide."""
    text = shorten(text, 2 * room + room // 3)
    letters = room * len(text) // max(width(text), 1)
    return "\n".join(textwrap.wrap(text, max(letters, 1), max_lines=3, placeholder="…"))


def label_ends(axes: Axes, plot: Plot, height: float, room: int) -> None:
    """Name each mark in the right margin, level with its end, or as near as the others allow."""
    bottom, top = axes.get_ylim()
    ends = []
    for mark in plot.marks:
        if isinstance(mark, Points) and len(mark.x) == 1 and _across(axes, mark.x[0]) < 0.96:
            _label_above(axes, mark)
        elif mark.label and (y := _end(mark)) is not None:
            ends.append((mark, y))
    ends.sort(key=lambda end: end[1])
    texts = [wrap(mark.label, room) for mark, _ in ends]
    line = _LINE_INCHES / (height - _AXIS_INCHES)
    sizes = [line * (text.count("\n") + 1.15) for text in texts]
    places = spread([(y - bottom) / (top - bottom) for _, y in ends], sizes)
    for (mark, _), text, y in zip(ends, texts, places, strict=True):
        axes.text(1.015, y, text, transform=axes.transAxes, va="center", color=mark.colour, size=10)


def spread(wanted: list[float], sizes: list[float]) -> list[float]:
    """Centres near the ascending `wanted` at which labels of these sizes do not overlap."""
    places, floor, ceiling = [], 0.0, 1.0
    for y, size in zip(wanted, sizes, strict=True):
        places.append(max(y, floor + size / 2))
        floor = places[-1] + size / 2
    for index in reversed(range(len(places))):
        places[index] = min(places[index], ceiling - sizes[index] / 2)
        ceiling = places[index] - sizes[index] / 2
    return places


def _across(axes: Axes, x: float) -> float:
    left, right = axes.get_xlim()
    return (x - left) / (right - left)


def _label_above(axes: Axes, dot: Points) -> None:
    """A lone dot is named where it stands."""
    across = _across(axes, dot.x[0])
    axes.annotate(
        shorten(dot.label),
        (dot.x[0], dot.y[0]),
        xytext=(0, 9),
        textcoords="offset points",
        ha="left" if across < 0.15 else "right" if across > 0.8 else "center",
        color=dot.colour,
        weight="bold",
        size=10,
        bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 1.5},
    )


def _end(mark: Line | Points | Guide) -> float | None:
    if isinstance(mark, Guide):
        return mark.y
    return max(mark.y) if isinstance(mark, Line) and mark.steps else mark.y[-1]
