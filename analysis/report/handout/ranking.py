"""Tables and charts that grade rankings: Qini curves, the TOC curve and RATE."""

from dataclasses import replace

from analysis.report.brief.slide import effect_bar
from analysis.report.charts.marks import Chart, Guide, Line, Plot, Rows
from analysis.report.handout.common import (
    LEARNERS,
    MODEL_NAMES,
    NOT_KNOWN,
    Cells,
    above,
    below,
    cell,
    roomy,
    rows_chart,
    scaled,
    short_unit,
)
from analysis.report.numbers import Interval, share, with_span
from analysis.report.palette import GREY, MODELS
from analysis.report.report import Report, Table
from analysis.report.words import capital, shorten

_RIVALS = (*LEARNERS, "response")
_SHALLOWEST = 0.1
"""Nearer the top, the TOC's band is so wide that it flattens the rest of the curve."""
_EXAMPLE_DEPTH = 0.2


def graded(report: Report) -> dict[str, Table]:
    return report.results["qini"]["offers"][report.best_offer]


def beating_random(report: Report) -> list[str]:
    limit = report.results["qini"]["random"][report.best_offer]["qini_high"]
    return [name for name in _RIVALS if graded(report)[name]["qini"] > limit]


def like_random(report: Report) -> list[str]:
    return [name for name in _RIVALS if name not in beating_random(report)]


def ahead_of_ensemble(report: Report) -> list[str]:
    return [name for name, gap in _gaps(report).items() if above(gap)]


def behind_ensemble(report: Report) -> list[str]:
    return [name for name, gap in _gaps(report).items() if below(gap)]


def _gaps(report: Report) -> dict[str, Interval]:
    gaps = {name: graded(report)[name]["versus_ensemble"] for name in _RIVALS}
    return {name: gap["rate_qini"] for name, gap in gaps.items() if gap}


def flattered(report: Report) -> list[str]:
    """Models whose training grade is above their held-out interval, largest gap first."""
    models = graded(report)
    gaps = {n: models[n]["training_rate_qini"] - models[n]["rate_qini"]["high"] for n in LEARNERS}
    return sorted((name for name in gaps if gaps[name] > 0), key=lambda name: -gaps[name])


def toc_example(report: Report) -> Table:
    """The deciding model's TOC at one depth, with that `depth`."""
    depths, toc = report.results["qini"]["depths"], graded(report)["ensemble"]["toc"]
    place = min(range(len(depths)), key=lambda at: abs(depths[at] - _EXAMPLE_DEPTH))
    return {"depth": depths[place]} | {key: values[place] for key, values in toc.items()}


def qini_chart(report: Report) -> Chart:
    show = report.amounts.effect
    areas = "; ".join(f"{MODEL_NAMES[n]} {show(graded(report)[n]['qini'])}" for n in _RIVALS)
    alt = f"Qini curves, each against the band of random rankings. Coefficients: {areas}."
    return Chart(
        [_qini_panel(report, name) for name in _RIVALS], alt, columns=2, height=5.2, shared="y"
    )


def _qini_panel(report: Report, name: str) -> Plot:
    qini, models = report.results["qini"], graded(report)
    depths, band = [0, *qini["depths"]], qini["random"][report.best_offer]

    def path(curve: list[float]) -> list[float]:
        return scaled(report, [0, *curve])

    own = path(models[name]["qini_curve"])
    straight = [depth * own[-1] for depth in depths]
    marks = [Line(depths, straight, "", GREY, path(band["low"]), path(band["high"]), dashed=True)]
    if "truth" in models:
        true = path(models["truth"]["qini_curve"])
        marks.append(Line(depths, true, colour=MODELS["truth"], dashed=True))
    return Plot(
        [*marks, Line(depths, own, colour=MODELS[name])],
        "Share taken, best first" if name in _RIVALS[-2:] else "",
        f"Gain ({short_unit(report)})",
        title=f"{capital(MODEL_NAMES[name])}: {report.amounts.points(models[name]['qini'])}",
        percent="x",
    )


def toc_chart(report: Report) -> Chart:
    depths, toc = report.results["qini"]["depths"], graded(report)["ensemble"]["toc"]
    start = sum(depth < _SHALLOWEST for depth in depths)
    estimate, low, high = (scaled(report, toc[key][start:]) for key in ("estimate", "low", "high"))
    plot = Plot(
        [Guide(y=0), Line(depths[start:], estimate, "", MODELS["ensemble"], low, high)],
        f"Share of {report.nouns.customers} taken, best first",
        f"Benefit above the average ({report.amounts.effect_unit})",
        percent="x",
    )
    example = toc_example(report)
    alt = (
        f"Line chart of the ensemble’s TOC curve. In the top {share(example['depth'])} it is "
        f"{with_span(example, report.amounts.effect)}, and it ends at zero."
    )
    return Chart([plot], alt, height=2.6)


def rate_rows(report: Report) -> Cells:
    show, rows = report.amounts.points, []
    for name in (name for name in (*_RIVALS, "truth") if name in graded(report)):
        model = graded(report)[name]
        gap = model["versus_ensemble"]
        rates = [cell(model[rate], show) for rate in ("rate_autoc", "rate_qini")]
        paired = cell(gap["rate_qini"], show) if gap else NOT_KNOWN
        rows.append([capital(MODEL_NAMES[name]), *rates, paired])
    return rows


def offer_rows(report: Report) -> Cells:
    qini = report.results["qini"]
    return [
        [
            shorten(offer, 90),
            cell(models["ensemble"]["rate_qini"], report.amounts.points),
            "Yes" if qini["ranking_works"][offer] else "No",
        ]
        for offer, models in qini["offers"].items()
    ]


def training_chart(report: Report) -> Chart:
    rows = []
    for name in LEARNERS:
        model = graded(report)[name]
        row = effect_bar(report, capital(MODEL_NAMES[name]), model["rate_qini"], MODELS[name])
        seen = model["training_rate_qini"]
        detail = f"training {report.amounts.points(seen)}"
        rows.append(replace(row, mark=seen * report.amounts.effect_scale, detail=detail))
    x_label = f"Held-out RATE-Qini ({report.amounts.effect_unit})"
    return rows_chart(Rows(rows, x_label, mark_label="On its training rows"), roomy(rows))
