"""Tables and charts of who responds."""

import math
from dataclasses import replace
from itertools import cycle

from analysis.report.brief.slide import effect_bar
from analysis.report.charts.marks import Chart, Guide, Line, Plot, Row, Rows
from analysis.report.handout.common import (
    NOT_KNOWN,
    Cells,
    above,
    below,
    dimmed,
    effect_axis,
    offer_drivers,
    roomy,
    rows_chart,
    scaled,
)
from analysis.report.numbers import Interval, decimals_for, number, share, with_span
from analysis.report.palette import BLUE, GREEN, MUTED, VIOLET
from analysis.report.report import Report, Table
from analysis.report.words import listing, quoted, shorten

_TERMS_DRAWN = 8
_GROUPS_DRAWN = 32
_LEFT_OUT_NAMED = 6
_SLOPES_PER_FEATURE = 2


def r_squared(value: float | None) -> str:
    return NOT_KNOWN if value is None else number(value, 3)


def p_value(value: float) -> str:
    return "below 0.001" if value < 0.001 else f"of {number(value, 3 if value < 0.1 else 2)}"


def term_name(report: Report, term: str, room: int = 60) -> str:
    about = report.results["drivers"]["terms"][term]
    feature = shorten(about["feature"], room)
    if about["kind"] in ("number", "date"):
        return feature
    level = shorten(about["level"], room) if about["kind"] == "level" else f"({about['kind']})"
    return f"{feature}: {level}"


def step(report: Report, term: str) -> str:
    """The change in a feature that a term's coefficient belongs to."""
    about = report.results["drivers"]["terms"][term]
    feature = quoted(about["feature"], 60)
    if about["kind"] in ("number", "date"):
        return f"one {'more unit of' if about['kind'] == 'number' else 'day later in'} {feature}"
    ends = {"other": "one of its rarer levels", "blank": "a blank"}
    to = ends.get(about["kind"]) or quoted(about["level"])
    origin = "its median" if about["reference"] is None else quoted(about["reference"])
    return f"a move in {feature} from {origin} to {to}"


def slope(report: Report, interval: Interval) -> str:
    """A coefficient in its term's own units, which may need more decimals than an effect."""
    amounts, kind = report.amounts, report.run["outcome_in"]
    decimals = max(decimals_for(interval["se"] * amounts.effect_scale, 2), 0)
    decimals += kind == "money" and decimals == 1
    prefix, unit = amounts.symbol * (kind == "money"), " pts" * (kind == "rate")
    return with_span(interval, lambda v: number(v * amounts.effect_scale, decimals, prefix) + unit)


def clearest_terms(report: Report) -> list[str]:
    return _clearest_first(offer_drivers(report)["projection"])[:_TERMS_DRAWN]


def _clearest_first(slopes: dict[str, Interval]) -> list[str]:
    return sorted(slopes, key=lambda t: -abs(slopes[t]["estimate"]) / (slopes[t]["se"] or 1))


def near_misses(report: Report) -> list[str]:
    """Terms that their own interval would have passed, but the joint one does not."""
    slopes, findings = offer_drivers(report)["projection"], offer_drivers(report)["findings"]
    clear = {term: s for term, s in slopes.items() if above(s) or below(s)}
    return [term for term in _clearest_first(clear) if term not in findings]


def projection_chart(report: Report) -> Chart:
    found, rows = offer_drivers(report), []
    for term in clearest_terms(report):
        sd = report.results["drivers"]["terms"][term]["sd"] or 1
        size = {key: sd * value for key, value in found["projection"][term].items()}
        colour = BLUE if term in found["findings"] else MUTED
        row = effect_bar(report, term_name(report, term, 24), size, colour)
        low, high = scaled(report, (size["joint_low"], size["joint_high"]))
        rows.append(replace(row, outer=(low, high), detail=""))
    return rows_chart(Rows(rows, f"Change in the effect ({report.amounts.effect_unit})"))


def left_out(report: Report, reason: str) -> str:
    """The terms that the projection drops for one reason, each with any that it repeats."""
    names = [
        quoted(term["term"])
        + (f" (with {listing(map(quoted, others))})" if (others := term["collinear_with"]) else "")
        for term in report.results["drivers"]["left_out"]
        if term["reason"] == reason
    ]
    more = len(names) - _LEFT_OUT_NAMED
    return listing(names if more < 2 else [*names[:_LEFT_OUT_NAMED], f"{more} more"])


def groups_chart(report: Report) -> Chart:
    """The leading features on one axis, each under a heading, as many as fit on a page."""
    rows: list[Row] = []
    for feature, colour in zip(offer_drivers(report)["leading"], cycle((GREEN, VIOLET))):
        if rows and len(rows) + len(feature["groups"]) > _GROUPS_DRAWN:
            break
        rows.append(Row(f"By {quoted(feature['feature'], 21)}", math.nan))
        for group in feature["groups"]:
            row = effect_bar(report, _group_label(feature, group), group["effect"], colour)
            rows.append(replace(row, detail=""))
    average = Guide(x=report.effect["estimate"] * report.amounts.effect_scale, label="Average")
    return rows_chart(Rows(rows, effect_axis(report), guides=[average]), 0.95 + 0.215 * len(rows))


def _group_label(feature: Table, group: Table) -> str:
    """Two dates are too long for a row, and a bin starts where the one above it ends."""
    _, comma, end = group["label"].partition(", ")
    return f"then {end}" if comma and feature["kind"] == "date" else group["label"]


def slope_rows(report: Report) -> Cells:
    rows, terms = [], report.results["drivers"]["terms"]
    for feature in offer_drivers(report)["leading"]:
        slopes = feature["slopes"]
        alone = {term: both["projection"] for term, both in slopes.items() if term in terms}
        for term in _clearest_first(alone)[:_SLOPES_PER_FEATURE]:
            pair = (alone[term], slopes[term]["interaction"])
            shown = (dimmed(slope(report, one)) if one else NOT_KNOWN for one in pair)
            rows.append([term_name(report, term), *shown])
    return rows


def predicted_groups(report: Report) -> list[Table]:
    """The deciding model's held-out groups, those that it expects to benefit most first."""
    groups = report.results["grades"]["offers"][report.best_offer]["ensemble"]["groups"]
    return sorted(groups, key=lambda group: -report.sign * group["predicted"])


def groups_as_predicted(report: Report) -> int:
    groups = predicted_groups(report)
    return sum(g["observed"]["low"] <= g["predicted"] <= g["observed"]["high"] for g in groups)


def predicted_chart(report: Report) -> Chart:
    groups = predicted_groups(report)
    places = ["Top", *["Next"] * (len(groups) - 2), "Bottom"] if groups[1:] else ["All"]
    rows = [
        replace(
            effect_bar(report, f"{place} {share(group['share'])}", group["observed"], BLUE),
            mark=group["predicted"] * report.amounts.effect_scale,
        )
        for place, group in zip(places, groups, strict=True)
    ]
    panel = Rows(rows, effect_axis(report, "Measured effect"), mark_label="Predicted")
    return rows_chart(panel, roomy(rows))


def offer_rows(report: Report) -> Cells:
    return [
        [shorten(offer, 90), listing(term_name(report, t) for t in found["findings"]) or "Nothing"]
        for offer, found in report.results["drivers"]["offers"].items()
    ]


def overlap_chart(report: Report) -> Chart:
    overlap, nouns = report.results["drivers"]["overlap"], report.nouns
    shares = overlap["offers"][report.best_offer]
    marks = [
        Line(overlap["edges"], shares["control"], "Control group", MUTED, steps=True),
        Line(overlap["edges"], shares["offer"], f"Got the {nouns.offer}", GREEN, steps=True),
    ]
    plot = Plot(marks, f"Estimated chance of the {nouns.offer}", "Share of the arm", percent="xy")
    alt = f"Histograms of the estimated chance of the {nouns.offer}, in the two arms."
    return Chart([plot], alt, height=2.6)
