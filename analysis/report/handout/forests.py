"""What the two explanatory forests see: importances, and the effect along a feature."""

from datetime import date

from analysis.report.charts.marks import Chart, Line, Plot, Row, Rows
from analysis.report.handout.common import (
    Cells,
    offer_drivers,
    scaled,
    short_unit,
)
from analysis.report.numbers import number, share
from analysis.report.palette import GREEN, VIOLET
from analysis.report.report import Report, Table
from analysis.report.words import shorten

_FEATURES_LISTED = 6
_FORESTS = {"causal": GREEN, "regression": VIOLET}


def importance_rows(report: Report) -> Cells:
    found = offer_drivers(report)
    leaders = sorted(found["importance"], key=lambda name: -found["importance"][name])
    return [
        [shorten(name, 60), *(share(found["forests"][f]["importance"][name], 0) for f in _FORESTS)]
        for name in leaders[:_FEATURES_LISTED]
    ]


def curves_chart(report: Report) -> Chart:
    curves = offer_drivers(report)["curves"]
    panels = [
        _levels(report, curve)
        if curve["kind"] == "category" or len(curve["values"]) <= 2
        else _along(report, curve)
        for curve in curves
    ]
    show = report.amounts.effect
    said = (
        f"{c['feature']}: {show(c['causal']['estimate'][0])} at its first value and "
        f"{show(c['causal']['estimate'][-1])} at its last."
        for c in curves
    )
    return _grid(panels, f"The causal forest’s effect along each feature. {' '.join(said)}")


def _band(report: Report, curve: Table, forest: str) -> list[list[float]]:
    return [scaled(report, curve[forest][key]) for key in ("estimate", "low", "high")]


def _along(report: Report, curve: Table) -> Plot:
    x, x_label = curve["values"], "Value of the feature"
    if curve["kind"] == "date":
        days = [date.fromisoformat(value[:10]).toordinal() for value in x]
        x, x_label = [day - days[0] for day in days], f"Days after {x[0][:10]}"
    marks = []
    for forest, colour in _FORESTS.items():
        estimate, low, high = _band(report, curve, forest)
        marks.append(Line(x, estimate, "", colour, low, high, dashed=forest != "causal"))
    return Plot(marks, x_label, f"Effect ({short_unit(report)})", _title(curve))


def _levels(report: Report, curve: Table) -> Rows:
    labels = [value if isinstance(value, str) else number(value) for value in curve["values"]]
    other = _band(report, curve, "regression")[0]
    rows = [
        Row(label, value, low, high, colour=GREEN, mark=mark, mark_colour=VIOLET)
        for label, value, low, high, mark in zip(
            labels, *_band(report, curve, "causal"), other, strict=True
        )
    ]
    return Rows(rows, f"Effect ({short_unit(report)})", _title(curve))


def _title(curve: Table) -> str:
    return shorten(curve["feature"], 22)


def _grid(panels: list[Plot | Rows], alt: str) -> Chart:
    """Two panels to a line, as tall as their rows need but within a page."""
    most = max(len(panel.rows) if isinstance(panel, Rows) else 4 for panel in panels)
    lines = (len(panels) + 1) // 2
    return Chart(panels, alt, min(len(panels), 2), lines * min(0.9 + 0.25 * most, 3.9))
