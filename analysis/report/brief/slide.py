"""What a slide holds, all of it plain text, and the pieces that several slides share."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.report.charts.marks import Chart, Plot, Row, Rows
from analysis.report.numbers import Format, Interval, span
from analysis.report.report import Report
from analysis.report.words import capital, quoted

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


def effect_bar(report: Report, label: str, effect: Interval, colour: str) -> Row:
    return bar(label, effect, report.amounts.effect_scale, report.amounts.points, colour)


def profit_axis(report: Report, among: str = "") -> str:
    nouns = report.nouns
    return (
        f"{capital(nouns.profit)} per 1,000 {nouns.customers}{among} ({report.amounts.profit_unit})"
    )


def per_head(report: Report) -> str:
    """The outcome as it is averaged: `spend per customer`, but a rate by its name alone."""
    nouns = report.nouns
    is_rate = report.run["outcome_in"] == "rate"
    return nouns.outcome if is_rate else f"{nouns.outcome} per {nouns.customer}"


def offer_name(report: Report, offer: str) -> str:
    return quoted(offer) if report.several_offers else f"the {report.nouns.offer}"
