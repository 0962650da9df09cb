"""Slide 2: whether the offer works, and whether the test was sound."""

from analysis.report.brief.slide import Fact, Slide, bar, bars
from analysis.report.charts.marks import Row
from analysis.report.numbers import count, share, span
from analysis.report.palette import GREEN, GREY, INK
from analysis.report.report import Report
from analysis.report.words import capital, clip, listing, quoted, shorten

_OFFERS_SHOWN = 6


def effect_slide(report: Report) -> Slide:
    amounts, nouns = report.amounts, report.nouns
    rows = _offer_rows(report) if report.several_offers else _single_rows(report)
    return Slide(
        headline=f"{capital(finding(report))}{_soundness(report)}",
        chart=bars(rows, f"Change in {per_head(report)} ({amounts.effect_unit})"),
        see=_see(report),
        panel=[_design(report), _levels(report), _checks(report)],
        notes=[
            f"The effect of {quoted(report.best_offer, 200)} on {nouns.outcome}, against "
            f"{quoted(report.run['control'], 200)}, is {amounts.effect(report.effect['estimate'])} "
            f"({span(report.effect, amounts.effect)}). It is the doubly robust estimate, which "
            "adjusts the plain gap between the groups for what was known beforehand.",
            *(check["finding"] for check in report.results["checks"]["checks"]),
        ],
    )


def per_head(report: Report) -> str:
    """The outcome as it is averaged: `spend per customer`, but a rate by its name alone."""
    nouns = report.nouns
    is_rate = report.run["outcome_in"] == "rate"
    return nouns.outcome if is_rate else f"{nouns.outcome} per {nouns.customer}"


def finding(report: Report) -> str:
    effect, nouns = report.effect, report.nouns
    offer = quoted(report.best_offer) if report.several_offers else f"the {nouns.offer}"
    if effect["low"] <= 0 <= effect["high"]:
        return f"{offer} has no clear effect on {nouns.outcome}"
    moves = "raises" if effect["estimate"] > 0 else "lowers"
    backfires = "backfires: it " if report.sign * effect["estimate"] < 0 else ""
    each = "" if report.run["outcome_in"] == "rate" else f" per {nouns.customer}"
    size = report.amounts.effect(abs(effect["estimate"]))
    return f"{offer} {backfires}{moves} {nouns.outcome} by about {size}{each}"


def _soundness(report: Report) -> str:
    if not report.run["randomized"]:
        return ", if no hidden factor sets the groups apart"
    if report.warnings:
        return ", but the test did not pass every check"
    return ", and the test passed its checks"


def _effect_bar(report: Report, label: str, interval: dict[str, float], colour: str) -> Row:
    return bar(label, interval, report.amounts.effect_scale, report.amounts.points, colour)


def _single_rows(report: Report) -> list[Row]:
    plain = report.results["ate"]["offers"][report.best_offer]["difference_in_means"]
    rows = [_effect_bar(report, f"Effect of the {report.nouns.offer}", report.effect, GREEN)]
    if report.run["features"]:
        rows.append(_effect_bar(report, "Plain gap between the two groups", plain, GREY))
    if cutoff := _cutoff(report):
        needed = dict.fromkeys(("estimate", "low", "high"), cutoff)
        rows.append(_effect_bar(report, "Needed to cover its cost", needed, INK))
    return rows


def _cutoff(report: Report) -> float | None:
    """The effect that pays for a contact, where it tells the same story as the profit does."""
    cutoff, profit = report.profit["cutoff"], report.policies["everyone"]["profit"]
    if not cutoff:
        return None
    pairs = [
        ("estimate", "estimate"),
        *zip(("low", "high")[:: report.sign], ("low", "high"), strict=True),
    ]
    agrees = all(
        (report.sign * (report.effect[end] - cutoff) > 0) == (profit[same] > 0)
        for end, same in pairs
    )
    return cutoff if agrees else None


def _offer_rows(report: Report) -> list[Row]:
    profits, effects = report.profit["everyone_by_offer"], report.results["ate"]["offers"]
    ranked = sorted(profits, key=lambda offer: -profits[offer]["profit"]["estimate"])
    return [
        _effect_bar(
            report, offer, effects[offer]["aipw"], GREEN if offer == report.best_offer else GREY
        )
        for offer in ranked[:_OFFERS_SHOWN]
    ]


def _see(report: Report) -> str:
    effect, offers = report.effect, len(report.run["offers"])
    if report.several_offers:
        part = (
            f"The best {_OFFERS_SHOWN} of {offers}, each" if offers > _OFFERS_SHOWN else "Each is"
        )
        return (
            f"{part} measured against {quoted(report.run['control'], 28)}. After costs, "
            f"{quoted(report.best_offer, 28)} does best of them when given to all alike."
        )
    is_clear = not effect["low"] <= 0 <= effect["high"]
    clear = (
        "The effect’s range is clear of zero" if is_clear else "The effect’s range includes zero"
    )
    if (cutoff := _cutoff(report)) is None:
        return f"{clear}."
    if effect["low"] <= cutoff <= effect["high"]:
        return (
            f"{clear}, {'but' if is_clear else 'and'} it spans the effect needed to cover the cost."
        )
    if report.sign * (effect["estimate"] - cutoff) > 0:
        return f"{clear}, and all of it lies beyond the effect needed to cover the cost."
    return f"{clear}, and all of it falls short of the effect needed to cover the cost."


def _design(report: Report) -> Fact:
    arms, control = report.results["ate"]["arms"], report.run["control"]
    held_out = share(arms[control]["rows"] / report.run["rows"]["analysed"])
    split = "were split at random" if report.run["randomized"] else "were observed, not randomized"
    return Fact(
        f"{count(report.run['rows']['customers'])} {report.nouns.customers}",
        f"{split}; {held_out} were in the control group, {quoted(control, 28)}.",
    )


def _levels(report: Report) -> Fact:
    level = report.amounts.level
    arms = report.results["ate"]["arms"]
    offer = quoted(report.best_offer, 28) if report.several_offers else f"the {report.nouns.offer}"
    return Fact(
        f"{level(arms[report.best_offer]['mean'])} against {level(arms[report.run['control']]['mean'])}",
        f"{per_head(report)} with {offer} and in the control group, before any adjustment.",
    )


def _checks(report: Report) -> Fact:
    checks, warnings = report.results["checks"]["checks"], report.warnings
    if not warnings:
        names = [shorten(check["name"].replace("_", " ")) for check in checks]
        return Fact(
            f"{len(checks)} of {len(checks)} checks passed",
            f"{capital(clip(listing(names), 110))}.",
        )
    term = f"{len(warnings)} of {len(checks)} checks {'warns' if len(warnings) == 1 else 'warn'}"
    return Fact(term, clip(warnings[0]["finding"], 150))
