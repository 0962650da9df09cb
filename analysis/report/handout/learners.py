"""Tables and charts that compare the models' predictions, and the ensemble's weights."""

from analysis.report.charts.marks import Chart, Guide, Line, Plot
from analysis.report.handout.common import (
    LEARNERS,
    MODEL_NAMES,
    NOT_KNOWN,
    Cells,
    above,
    below,
    cell,
    effect_axis,
    is_about_buying,
    scaled,
)
from analysis.report.numbers import number, share
from analysis.report.palette import MODELS
from analysis.report.report import Report, Table
from analysis.report.words import capital


def graded(report: Report) -> dict[str, Table]:
    models = report.results["grades"]["offers"][report.best_offer]
    return {name: models[name] for name in LEARNERS}


def ratio(value: float | None) -> str:
    """A slope or a correlation."""
    return NOT_KNOWN if value is None else number(value, 2)


def ordered_by(report: Report, grade: str) -> list[str]:
    """The models that have this grade, lowest first."""
    models = {name: m[grade] for name, m in graded(report).items() if m[grade] is not None}
    return sorted(models, key=models.__getitem__)


def beyond_true_spread(report: Report, grade: str) -> list[str]:
    """The models whose `spread` or `rmse` exceeds the spread of the true effects."""
    true = report.results["grades"]["truth"][report.best_offer]["spread"]
    return [name for name, model in graded(report).items() if model[grade] > true]


def exaggerating(report: Report) -> list[str]:
    return [n for n, m in graded(report).items() if m["calibration"] and below(m["calibration"], 1)]


def understating(report: Report) -> list[str]:
    return [n for n, m in graded(report).items() if m["calibration"] and above(m["calibration"], 1)]


def grade_rows(report: Report) -> Cells:
    show, rows = report.amounts.points, []
    for name, model in graded(report).items():
        slope = cell(model["calibration"], ratio) if model["calibration"] else NOT_KNOWN
        rows.append([capital(MODEL_NAMES[name]), show(model["spread"]), slope])
        if report.run["has_truth"]:
            rows[-1] += [show(model["rmse"]), ratio(model["rank_correlation"])]
    return rows


def spread_chart(report: Report) -> Chart:
    """The ensemble's predictions beside those of the widest other model, and the truth."""
    grades, offer = report.results["grades"], report.best_offer
    widest = [name for name in ordered_by(report, "spread") if name != "ensemble_half"][-1]
    shown = {name: graded(report)[name] for name in (widest, "ensemble_half")}
    if report.run["has_truth"]:
        shown["truth"] = grades["truth"][offer]
    edges = scaled(report, grades["bins"][offer])
    axis = effect_axis(report, "Predicted effect")
    panels: list[Plot] = []
    for name, shape in shown.items():
        bars = Line(edges, shape["histogram"], colour=MODELS[name], steps=True)
        title = f"{capital(MODEL_NAMES[name])}: spread {report.amounts.points(shape['spread'])}"
        x_label = axis if len(panels) == len(shown) - 1 else ""
        panels.append(Plot([bars, Guide(x=0)], x_label, "Share", title, percent="y"))
    alt = f"Histograms of predicted effects. {'. '.join(panel.title for panel in panels)}."
    return Chart(panels, alt, height=0.4 + 1.15 * len(panels))


def weight_rows(report: Report, ideas: dict[str, str]) -> Cells:
    """Heaviest first, each with the first of `ideas` whose key is part of its name."""
    weights, rows = report.results["grades"]["weights"][report.best_offer], []
    for name in sorted(weights, key=lambda name: -weights[name]):
        idea = next((ideas[key] for key in ideas if key in name), NOT_KNOWN)
        shown = name if is_about_buying(report) else name.replace("order size", "size")
        rows.append([capital(shown), idea, share(weights[name])])
    return rows
