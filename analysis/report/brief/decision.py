"""Slide 1: whom to contact, how many, and what it earns against everyone and nobody."""

from analysis.report.brief.slide import Fact, Slide, bar, bars, profit_axis
from analysis.report.charts.marks import Chart, Row
from analysis.report.decision import (
    action,
    breaks_even,
    certainty,
    doubt,
    has_own_list,
    policy_label,
    policy_phrase,
    why_list,
)
from analysis.report.numbers import count, share, span
from analysis.report.palette import POLICIES
from analysis.report.report import Report
from analysis.report.traits import offer_mix
from analysis.report.words import capital, listing

_THIN_LINES = "Thin lines show the range in which the truth probably lies."


def decision_slide(report: Report) -> Slide:
    nouns = report.nouns
    return Slide(
        headline=_headline_for_nobody(report) if report.verdict == "nobody" else _headline(report),
        chart=_chart(report),
        see=f"{_comparison(report)} {why_list(report) or _THIN_LINES}",
        panel=[_whom(report), _total(report), _confidence(report)],
        caution=_caution(report),
        notes=[
            f"{action(report)}. {certainty(report)}",
            f"Each bar is the {nouns.profit} over {nouns.contacting} nobody, after costs, per "
            f"1,000 {nouns.customers} of the whole audience. It is measured from what happened "
            "in the data, and is not a model’s own forecast.",
        ],
    )


def _headline(report: Report) -> str:
    nouns, policy = report.nouns, report.policies[report.verdict]
    earned = f"about {report.amounts.per_1000(policy['profit']['estimate'])} per 1,000"
    earned += "" if report.verdict == "list" else f" {nouns.customers}"
    if report.settings["audience"]:
        earned = f"about {report.amounts.total(policy['total']['estimate'])}"
    if report.profit["settled"]:
        return f"{action(report)}, for a {nouns.profit} of {earned}"
    if breaks_even(report, report.verdict):
        leaning = action(report).replace(capital(nouns.contact), nouns.contacting, 1)
        return f"Lean to {leaning}: it earns {earned}, but cannot be told from breaking even"
    return f"{action(report)}: it earns {earned}, though {doubt(report)}"


def _headline_for_nobody(report: Report) -> str:
    nouns, everyone = report.nouns, report.policies["everyone"]
    if not everyone["share"]:
        return f"{action(report)}: {doubt(report)}"
    if not report.profit["settled"]:
        return f"{action(report)} for now: no {nouns.profit} is proven, though {doubt(report)}"
    loss = report.amounts.per_1000(-everyone["profit"]["estimate"])
    rival = policy_phrase(report, "everyone")
    return f"{action(report)}: {rival} would lose about {loss} per 1,000 {nouns.customers}"


def _chart(report: Report) -> Chart:
    shown = ["list", "everyone", "nobody"] if has_own_list(report) else ["everyone", "nobody"]
    shown.sort(key=lambda name: name != report.verdict)
    return bars([_bar(report, name) for name in shown], profit_axis(report, " in the audience"))


def _bar(report: Report, name: str) -> Row:
    label, policy = policy_label(report, name), report.policies[name]
    label += f" ({share(policy['share'])})" if name == "list" and policy["share"] < 1 else ""
    return bar(label, policy["profit"], 1000, report.amounts.per_1000, POLICIES[name])


def _comparison(report: Report) -> str:
    if report.verdict == "nobody":
        return "No bar is clearly above zero."
    rival = policy_phrase(report, "everyone")
    if not has_own_list(report):
        return f"{capital(rival)} comes out ahead of {policy_phrase(report, 'nobody')}."
    ours, everyone = (report.policies[name]["profit"]["estimate"] for name in ("list", "everyone"))
    the_list = capital(policy_phrase(report, "list"))
    gap = report.amounts.gap_per_1000(max(ours, everyone), min(ours, everyone))
    if gap == report.amounts.per_1000(0):
        return f"{the_list} and {rival} come out level."
    if ours < everyone:
        within = ", within chance" if report.profit["list_minus_everyone"]["high"] >= 0 else ""
        return f"{the_list} comes out {gap} per 1,000 behind {rival}{within}."
    held_back = ", but on too little evidence" if report.profit["list_held_back"] else ""
    return f"{the_list} comes out {gap} per 1,000 ahead of {rival}{held_back}."


def _whom(report: Report) -> Fact:
    nouns, policy = report.nouns, report.policies[report.verdict]
    out_of = f"to {nouns.contact}, out of {count(report.profit['audience'])}"
    if report.verdict == "nobody":
        return Fact(f"No {nouns.customers}", f"{out_of}.")
    if report.verdict == "list":
        which = offer_mix(report) or f"those for whom the {nouns.offer} should pay"
        text = f"{out_of}: {which}{', within the cap' if report.profit['capped'] else ''}."
    elif report.profit["capped"]:
        text = f"{out_of}: as many as the cap allows, picked at random."
    else:
        text = f"to {nouns.contact}: the whole audience, with no targeting."
    return Fact(f"{count(policy['contacts'])} {nouns.customers}", text)


def _total(report: Report) -> Fact:
    total, profit = report.amounts.total, report.nouns.profit
    if report.verdict == "nobody":
        everyone = report.policies["everyone"]["total"]
        best = "lose" if everyone["high"] < 0 else "earn"
        return Fact(
            f"{total(-everyone['estimate'])} saved",
            f"against {policy_phrase(report, 'everyone')}, which at worst would lose "
            f"{total(-everyone['low'])} and at best {best} {total(abs(everyone['high']))}.",
        )
    policy = report.policies[report.verdict]
    spent = policy["cost"] * report.profit["audience"]
    costs = [report.amounts.money(spent, 0 if spent >= 100 else None)] if spent else []
    if fixed := report.settings["fixed_cost"]:
        costs.append(f"a fixed {report.amounts.price(fixed)}")
    after = f", after costs of {listing(costs)}" if costs else ""
    return Fact(
        total(policy["total"]["estimate"]),
        f"{profit} in all{after}. The range is {span(policy['total'], total)}.",
    )


def _confidence(report: Report) -> Fact:
    lead = span(report.profit["lead"], report.amounts.per_1000)
    rival = policy_phrase(report, report.profit["runner_up"])
    if report.profit["settled"]:
        term = "Settled" if report.run["randomized"] else "Settled, on one condition"
        return Fact(term, f"The lead over {rival} is {lead} per 1,000: more than chance explains.")
    clearly_pays = report.policies[report.verdict]["profit"]["low"] > 0
    if clearly_pays and report.profit["lead"]["low"] <= 0:
        open_gap = f"Against {rival}, its lead could be {lead} per 1,000."
        return Fact("Not settled", f"It clearly pays. {open_gap}")
    return Fact("Not settled", f"{capital(doubt(report))}.")


def _caution(report: Report) -> str:
    if not report.run["randomized"]:
        return "Not a randomized test: this holds only if no hidden factor sets the groups apart."
    if not (warned := len(report.warnings)):
        return ""
    checks = "One check on the test raises" if warned == 1 else f"{warned} checks on the test raise"
    return f"{checks} a warning: see slide 5 before acting."
