"""Slide 1: whom to contact, how many, and what it earns against everyone and nobody."""

from analysis.report.brief.slide import Fact, Slide, bar, bars, sentences
from analysis.report.charts.marks import Chart
from analysis.report.decision import (
    action,
    certainty,
    doubt,
    has_own_list,
    policy_label,
    policy_phrase,
)
from analysis.report.numbers import count, share, span
from analysis.report.palette import POLICIES
from analysis.report.report import Report
from analysis.report.words import capital, listing, quoted


def decision_slide(report: Report) -> Slide:
    return Slide(
        headline=_headline(report),
        chart=_chart(report),
        see=f"{_comparison(report)} Thin lines show the range that the evidence allows.",
        panel=[_whom(report), _total(report), _confidence(report)],
        caution=_caution(report),
        notes=[
            f"{action(report)}. {certainty(report)}",
            f"Each bar is the {report.nouns.profit} over {report.nouns.contacting} nobody, after "
            f"costs, per 1,000 {report.nouns.customers} of the whole audience. It is measured "
            "from what happened in the data, and is not a model's own forecast.",
        ],
    )


def _headline(report: Report) -> str:
    nouns, settled = report.nouns, report.profit["settled"]
    if report.verdict == "nobody":
        return _headline_for_nobody(report)
    profit = report.policies[report.verdict]["profit"]
    earned = f"about {report.amounts.per_1000(profit['estimate'])} per 1,000 {nouns.customers}"
    if settled:
        return f"{action(report)}, for a {nouns.profit} of {earned}"
    if profit["low"] <= 0:
        leaning = action(report).replace(capital(nouns.contact), nouns.contacting, 1)
        return f"Lean to {leaning}: it earns {earned}, but cannot be told from breaking even"
    return f"{action(report)}: it earns {earned}, though {doubt(report)}"


def _headline_for_nobody(report: Report) -> str:
    if not report.policies["everyone"]["share"]:
        return f"{action(report)}: {doubt(report)}"
    if not report.profit["settled"]:
        return (
            f"{action(report)} for now: no {report.nouns.profit} is proven, though {doubt(report)}"
        )
    loss = report.amounts.per_1000(-report.policies["everyone"]["profit"]["estimate"])
    everyone = policy_phrase(report, "everyone")
    return (
        f"{action(report)}: {everyone} would lose about {loss} per 1,000 {report.nouns.customers}"
    )


def _chart(report: Report) -> Chart:
    shown = ["list", "everyone", "nobody"] if has_own_list(report) else ["everyone", "nobody"]
    shown.sort(key=lambda name: (name != report.verdict, name == "nobody"))
    amounts, nouns = report.amounts, report.nouns
    rows = [
        bar(
            _label(report, name),
            report.policies[name]["profit"],
            1000,
            amounts.per_1000,
            POLICIES[name],
        )
        for name in shown
    ]
    return bars(
        rows, f"{capital(nouns.profit)} per 1,000 {nouns.customers} ({amounts.profit_unit})"
    )


def _label(report: Report, policy: str) -> str:
    label = policy_label(report, policy)
    return f"{label} ({share(report.policies['list']['share'])})" if policy == "list" else label


def _comparison(report: Report) -> str:
    ours, everyone = (report.policies[name]["profit"]["estimate"] for name in ("list", "everyone"))
    rival = policy_phrase(report, "everyone")
    if not has_own_list(report):
        result = "comes out ahead of" if everyone > 0 else "does not come out ahead of"
        return f"{capital(rival)} {result} {policy_phrase(report, 'nobody')}."
    gap = report.amounts.gap_per_1000(max(ours, everyone), min(ours, everyone))
    if gap == report.amounts.per_1000(0):
        return f"The list and {rival} come out level."
    held_back = ", too little evidence to act on" if report.profit["list_held_back"] else ""
    side = "ahead of" if ours > everyone else "behind"
    return (
        f"The list comes out {gap} per 1,000 {side} {rival}{held_back if ours > everyone else ''}."
    )


def _whom(report: Report) -> Fact:
    nouns, policy = report.nouns, report.policies[report.verdict]
    audience = count(report.profit["audience"])
    if report.verdict == "nobody":
        return Fact(f"No {nouns.customers}", f"to {nouns.contact}, of {audience}.")
    if report.verdict == "list":
        which = _offers_on_list(report) or f"those for whom the {nouns.offer} is expected to pay"
        which += ", best first within the cap" if report.profit["capped"] else ""
        text = f"to {nouns.contact}, of {audience}: {which}."
    elif report.profit["capped"]:
        text = f"to {nouns.contact}, of {audience}: as many as the cap allows, picked at random."
    else:
        text = f"to {nouns.contact}: the whole audience, with no targeting."
    return Fact(f"{count(policy['contacts'])} {nouns.customers}", text)


def _offers_on_list(report: Report) -> str:
    if not report.several_offers:
        return ""
    sent = sorted(report.policies["list"]["shares"].items(), key=lambda entry: -entry[1])
    parts = [f"{share(part)} get {quoted(offer, 24)}" for offer, part in sent if part]
    return listing(parts if len(parts) <= 3 else [*parts[:2], "the rest get others"])


def _total(report: Report) -> Fact:
    amounts, nouns = report.amounts, report.nouns
    if report.verdict == "nobody":
        everyone = report.policies["everyone"]["total"]
        return Fact(
            f"{amounts.total(-everyone['estimate'])} saved",
            f"against {policy_phrase(report, 'everyone')}, which would earn "
            f"{span(everyone, amounts.total)} in all.",
        )
    policy = report.policies[report.verdict]
    spent = policy["cost"] * report.profit["audience"] + report.settings["fixed_cost"]
    return Fact(
        amounts.total(policy["total"]["estimate"]),
        sentences(
            f"{nouns.profit} in all, after costs of {amounts.total(spent)}."
            if spent
            else f"{nouns.profit} in all.",
            f"The range is {span(policy['total'], amounts.total)}.",
        ),
    )


def _confidence(report: Report) -> Fact:
    if not report.profit["settled"]:
        return Fact("Not settled", f"{capital(doubt(report))}.")
    rival = policy_phrase(report, report.profit["runner_up"])
    return Fact("Settled", f"Its lead over {rival} is more than chance would explain.")


def _caution(report: Report) -> str:
    if not report.run["randomized"]:
        return "This was not a randomized test: it holds only if no hidden factor sets the groups apart."
    if warned := len(report.warnings):
        checks = (
            "One check on the test raises" if warned == 1 else f"{warned} checks on the test raise"
        )
        return f"{checks} a warning: see slide 5 before acting."
    return ""
