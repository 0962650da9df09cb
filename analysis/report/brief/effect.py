"""Slide 2: whether the offer works, and whether the test was sound."""

from analysis.report.brief.slide import Fact, Slide, bars, effect_bar, offer_name, per_head
from analysis.report.charts.marks import Row
from analysis.report.decision import breaks_even, policy_phrase
from analysis.report.numbers import count, share, with_span
from analysis.report.palette import GREEN, GREY, INK
from analysis.report.report import Report
from analysis.report.words import capital, clip, listing, quoted

_OFFERS_SHOWN = 6
_CHECKED = {
    "split": "group sizes",
    "balance": "how alike the groups were",
    "leaks": "leaks",
    "size": "sample size",
    "rows": "lost rows",
    "largest_orders": "outliers",
}


def effect_slide(report: Report) -> Slide:
    amounts, several = report.amounts, report.several_offers
    rows = _offer_rows(report) if several else _single_rows(report)
    return Slide(
        headline=f"{capital(_finding(report))}{_soundness(report)}",
        chart=bars(rows, f"Change in {per_head(report)} ({amounts.effect_unit})"),
        see=_see_offers(report) if several else _see_single(report),
        panel=[_design(report), _baseline(report), _checks(report)],
        notes=[
            f"The effect of “{report.best_offer}” on {report.nouns.outcome}, against "
            f"“{report.run['control']}”, is {with_span(report.effect, amounts.effect)}. This is "
            "the doubly robust estimate, which adjusts the raw gap between the groups for what "
            "was known beforehand.",
            *(check["finding"] for check in report.results["checks"]["checks"]),
        ],
    )


def _is_clear(report: Report) -> bool:
    return not report.effect["low"] <= 0 <= report.effect["high"]


def _finding(report: Report) -> str:
    effect, nouns = report.effect["estimate"], report.nouns
    offer = offer_name(report, report.best_offer)
    if not _is_clear(report):
        return f"{offer} has no clear effect on {nouns.outcome}"
    moves = "raises" if effect > 0 else "lowers"
    backfires = "backfires: it " if report.sign * effect < 0 else ""
    each = "" if report.run["outcome_in"] == "rate" else f" per {nouns.customer}"
    size = report.amounts.effect(abs(effect))
    return f"{offer} {backfires}{moves} {nouns.outcome} by about {size}{each}"


def _soundness(report: Report) -> str:
    if not report.run["randomized"]:
        return ", if no hidden factor sets the groups apart"
    if report.warnings:
        return ", but the test did not pass every check"
    return ", in a test that passed all of its checks"


def _single_rows(report: Report) -> list[Row]:
    raw = report.results["ate"]["offers"][report.best_offer]["difference_in_means"]
    one_of_several = report.run["rows"]["other_arms"] > 0
    offer = quoted(report.best_offer) if one_of_several else f"the {report.nouns.offer}"
    rows = [effect_bar(report, f"Effect of {offer}", report.effect, GREEN)]
    if report.run["features"]:
        rows.append(effect_bar(report, "Raw gap, unadjusted", raw, GREY))
    if cutoff := _cutoff(report):
        needed = dict.fromkeys(("estimate", "low", "high"), cutoff)
        rows.append(effect_bar(report, "Needed to cover its cost", needed, INK))
    return rows


def _cutoff(report: Report) -> float | None:
    """The effect that pays for a contact, unless other costs make the profit disagree with it."""
    cutoff, profit = report.profit["cutoff"], report.policies["everyone"]["profit"]
    if not cutoff:
        return None
    ends = ("low", "estimate", "high")
    surpluses = sorted(report.sign * (report.effect[end] - cutoff) for end in ends)
    return cutoff if [s > 0 for s in surpluses] == [profit[end] > 0 for end in ends] else None


def _offer_rows(report: Report) -> list[Row]:
    profits, effects = report.profit["everyone_by_offer"], report.results["ate"]["offers"]
    ranked = sorted(profits, key=lambda offer: -profits[offer]["profit"]["estimate"])
    return [
        effect_bar(report, offer, effects[offer]["aipw"], GREY if place else GREEN)
        for place, offer in enumerate(ranked[:_OFFERS_SHOWN])
    ]


def _see_offers(report: Report) -> str:
    offers = len(report.run["offers"])
    shown = f"The best {_OFFERS_SHOWN} of {offers} are" if offers > _OFFERS_SHOWN else "Each is"
    return (
        f"{shown} measured against the control group. After costs, "
        f"{quoted(report.best_offer)} comes out best when given to all alike."
    )


def _see_single(report: Report) -> str:
    is_clear, everyone = _is_clear(report), policy_phrase(report, "everyone")
    zero = f"The effect’s range {'is clear of' if is_clear else 'includes'} zero"
    if breaks_even(report, "everyone"):
        link = "but" if is_clear else "and"
        return f"{zero}, {link} after costs {everyone} cannot be told from breaking even."
    profit = report.policies["everyone"]["profit"]
    if not report.policies["everyone"]["share"]:
        return f"{zero}."
    if profit["low"] > 0:
        return f"Even at the weak end of the effect’s range, {everyone} covers its costs."
    return f"{zero}. Even at the strong end of that range, {everyone} does not cover its costs."


def _design(report: Report) -> Fact:
    arms, control = report.results["ate"]["arms"], report.run["control"]
    held_out = share(arms[control]["rows"] / report.run["rows"]["analysed"])
    split = "were split at random" if report.run["randomized"] else "were observed, not randomized"
    return Fact(
        f"{count(report.run['rows']['customers'])} {report.nouns.customers}",
        f"{split}. The control group, {quoted(control)}, held {held_out} of them.",
    )


def _baseline(report: Report) -> Fact:
    """The control group's level, and the effect relative to it where that means something."""
    mean = report.results["ate"]["arms"][report.run["control"]]["mean"]
    level, outcome = report.amounts.level(mean), per_head(report)
    comparable = not report.settings["blocks"] and not isinstance(
        report.settings["propensity"], str
    )
    if not (comparable and _is_clear(report) and mean > 4 * report.effect["se"]):
        return Fact(level, f"{outcome} in the control group.")
    change = report.effect["estimate"] / mean
    return Fact(
        f"{share(abs(change), 0 if abs(change) >= 0.1 else 1)} {'more' if change > 0 else 'less'}",
        f"{outcome} than the control group’s {level}.",
    )


def _checks(report: Report) -> Fact:
    checks, warnings = report.results["checks"]["checks"], report.warnings
    if warnings:
        warn = "warns" if len(warnings) == 1 else "warn"
        return Fact(
            f"{len(warnings)} of {len(checks)} checks {warn}", clip(warnings[0]["finding"], 150)
        )
    topics = listing(_CHECKED.get(check["name"], check["name"]) for check in checks)
    return Fact(f"{len(checks)} checks passed", f"on {topics}.")
