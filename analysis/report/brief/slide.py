"""What a slide holds. All of it is plain text, chosen from the numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.report.charts.marks import Chart, Plot, Row, Rows
from analysis.report.numbers import Format, Interval, span

_CHART_INCHES = 3.3


@dataclass(frozen=True)
class Fact:
    term: str
    text: str


@dataclass(frozen=True)
class Slide:
    headline: str
    panel: Sequence[Fact]
    notes: Sequence[str]
    chart: Chart | None = None
    see: str = ""
    """What to see in the chart."""
    rows: Sequence[Fact] = ()
    """Shown in place of a chart."""
    caution: str = ""


def slide_chart(panel: Plot | Rows, alt: str) -> Chart:
    return Chart([panel], alt, height=_CHART_INCHES)


def bars(rows: Sequence[Row], x_label: str) -> Chart:
    values = "; ".join(f"{row.label}: {row.text}" for row in rows)
    return slide_chart(Rows(rows, x_label, bars=True), f"Bar chart. {x_label}. {values}.")


def bar(label: str, interval: Interval, scale: float, show: Format, colour: str) -> Row:
    """An estimate with its interval, drawn at `scale` and written out by `show`."""
    value, low, high = (interval[key] * scale for key in ("estimate", "low", "high"))
    detail = span(interval, show) if low < high else ""
    return Row(label, value, low, high, show(interval["estimate"]), colour, detail)


def sentences(*parts: str) -> str:
    return " ".join(part for part in parts if part)
