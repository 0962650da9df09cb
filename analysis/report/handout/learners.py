"""Tables and charts that compare the models' predictions, and the ensemble's weights."""

from analysis.report.charts.marks import Chart, Guide, Line, Plot, Row, Rows
from analysis.report.handout.common import (
    LEARNERS,
    MODEL_NAMES,
    NOT_KNOWN,
    Cells,
    above,
    below,
    effect_axis,
    rows_chart,
    scaled,
)
from analysis.report.numbers import number, share, with_span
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
        slope = with_span(model["calibration"], ratio) if model["calibration"] else NOT_KNOWN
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
    marks = [
        Line(
            edges,
            shape["histogram"],
            capital(MODEL_NAMES[name]),
            MODELS[name],
            dashed=name == "truth",
            steps=True,
        )
        for name, shape in shown.items()
    ]
    y_label = f"Share of {report.nouns.customers}"
    plot = Plot([*marks, Guide(x=0)], effect_axis(report, "Predicted effect"), y_label, percent="y")
    spreads = (f"{MODEL_NAMES[n]} {report.amounts.effect(m['spread'])}" for n, m in shown.items())
    alt = f"Histograms of predicted effects. Standard deviations: {', '.join(spreads)}."
    return Chart([plot], alt, height=2.8)


def weights(report: Report) -> list[tuple[str, float]]:
    """The ensemble's candidates, heaviest first."""
    given = report.results["grades"]["weights"][report.best_offer]
    return sorted(given.items(), key=lambda item: -item[1])


def weights_chart(report: Report) -> Chart:
    rows = [
        Row(capital(name), weight, text=share(weight), colour=MODELS["ensemble"])
        for name, weight in weights(report)
    ]
    return rows_chart(Rows(rows, "Weight in the ensemble", percent="x", bars=True))
