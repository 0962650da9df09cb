"""Slide 5: the limits of the evidence, and the next test."""

import math

from analysis.report.brief.slide import Fact, Slide, per_head, sentences
from analysis.report.decision import doubt, policy_phrase
from analysis.report.numbers import count, decimals_for, number, share, span
from analysis.report.prices import other_costs
from analysis.report.report import Report
from analysis.report.words import capital, clip, listing

_LIMITS_SHOWN = 5
_ROOM = 330
_OFTEN = 0.1
_TAKEN_AS_EXACT = "Both are taken as exact. The ranges allow for chance, not for a wrong price."


def limits_slide(report: Report) -> Slide:
    pressing, general = _pressing_limits(report), _general_limits(report)
    limits = [limit for limit in (*pressing, *general) if limit.text]
    shown = limits[:_LIMITS_SHOWN]
    if any(limit in pressing for limit in limits[_LIMITS_SHOWN:]):
        rest = len(limits) - len(shown) + 1
        shown[-1] = Fact(
            "Also", f"The speaker notes give {rest} more, and the handout every check."
        )
    return Slide(
        headline=_headline(report),
        rows=[Fact(limit.term, clip(limit.text, _ROOM)) for limit in shown],
        panel=_next_steps(report),
        notes=[f"{limit.term}: {limit.text}" for limit in limits],
    )


def _needed(report: Report) -> str:
    """Rounded up to two digits: it is a planning figure."""
    customers = report.profit["next_test"]["customers"]
    step = 10 ** -min(decimals_for(customers, 2), 0)
    return f"{count(math.ceil(customers / step) * step)} {report.nouns.customers}"


def _headline(report: Report) -> str:
    status = report.profit["next_test"]["status"]
    if status == "feasible":
        return f"A randomized test of about {_needed(report)} would probably settle the decision"
    if status == "impractical":
        return (
            "No practical test could settle the decision: the choices are too close to tell apart"
        )
    if not report.run["randomized"]:
        return "Only a randomized test can rule out a hidden factor behind this result"
    if report.warnings:
        return "The numbers settle the decision, but look into the warnings before acting"
    if report.verdict == "nobody":
        return f"This {report.nouns.offer} needs no further test at this margin and cost"
    return "No further test is needed to decide, but keep a control group to confirm the gain"


def _next_steps(report: Report) -> list[Fact]:
    plan, nouns = report.profit["next_test"], report.nouns
    if plan["status"] == "settled":
        again = "if the margin or the cost moves as slide 4 describes, or the audience changes."
        return [_first_step(report), _afterwards(report), Fact("Decide again", again)]
    open_question = Fact("Still open", f"{capital(doubt(report))}.")
    if plan["status"] == "feasible":
        size = Fact(
            _needed(report),
            f"in a new test would settle it {share(plan['power'])} of the time, if the true gap "
            "is as large as the one measured.",
        )
    else:
        limit = f"{count(plan['practical_limit'])} {nouns.customers}"
        needs = (
            f"It would take about {_needed(report)}" if plan["customers"] else "No gap was measured"
        )
        size = Fact("Too close to test", f"{needs}, and {limit} is the practical limit.")
    return [open_question, size, _afterwards(report)]


def _first_step(report: Report) -> Fact:
    nouns = report.nouns
    if not report.run["randomized"]:
        return Fact("Test it at random", f"Give the {nouns.offer} by lot, and compare the groups.")
    if report.warnings:
        return Fact("Check first", "Look into each warning. If the data changes, run it again.")
    if report.verdict == "nobody":
        return Fact("Hold back", f"Do not roll this {nouns.offer} out at this margin and cost.")
    return Fact("Go ahead", "More of the same test is unlikely to reverse the result.")


def _afterwards(report: Report) -> Fact:
    nouns = report.nouns
    if report.verdict == "nobody":
        return Fact(
            "Try something else",
            f"Test a cheaper or a stronger {nouns.offer} against a control group.",
        )
    also = f", and {nouns.contact} a few of the rest" if report.verdict == "list" else ""
    return Fact(
        "Keep measuring",
        f"Hold out a random part of those chosen{also}. The roll-out is then the next test.",
    )


def _pressing_limits(report: Report) -> list[Fact]:
    """Those most likely to overturn the decision come first. One without text does not apply."""
    return [
        Fact("Not randomized", _confounding(report)),
        *(
            Fact("Warning", sentences(check["finding"], check["advice"]))
            for check in report.warnings
        ),
        Fact("Assumptions", _assumed(report)),
        Fact("Costs and caps", sentences(*other_costs(report))),
        Fact("Rows left out", _left_out(report)),
        *(Fact("Note", note) for note in report.settings["notes"]),
    ]


def _general_limits(report: Report) -> list[Fact]:
    """Shown as far as there is room."""
    nouns = report.nouns
    return [
        Fact("Small effects", _small_effects(report)),
        Fact("Noise", _noise(report)),
        Fact("Outliers", _largest(report)),
        Fact(
            "Scope",
            f"The result counts only {nouns.outcome} in the period measured, and carries over "
            f"only to {nouns.customers} and conditions like these.",
        ),
        Fact("Margin and cost", "" if report.settings["assumed"] else _TAKEN_AS_EXACT),
        Fact("Forecast", _forecast(report)),
        Fact(
            "Averages",
            f"No data can show how one {nouns.customer} would act both with and without the "
            f"{nouns.offer}. Every figure is an average over a group.",
        ),
    ]


def _small_effects(report: Report) -> str:
    if not report.effect["low"] <= 0 <= report.effect["high"]:
        return ""
    return (
        "No clear effect is not proof of none: the data allows a change of "
        f"{span(report.effect, report.amounts.effect)} in {per_head(report)}."
    )


def _forecast(report: Report) -> str:
    if report.verdict != "list":
        return ""
    ours, show = report.policies["list"], report.amounts.per_1000
    return (
        f"The model itself expects {show(ours['expected_profit'])} per 1,000 from the list. "
        f"This brief uses the measured {show(ours['profit']['estimate'])}."
    )


def _noise(report: Report) -> str:
    disagree = report.profit["half_splits"]["disagree"]
    if report.profit["settled"] or disagree < _OFTEN:
        return ""
    return (
        f"Two random halves of the data disagree {share(disagree)} of the time on whether "
        f"{policy_phrase(report, 'everyone')} pays."
    )


def _confounding(report: Report) -> str:
    sensitivity = report.results["drivers"]["offers"][report.best_offer]["sensitivity"]
    if report.run["randomized"] or not sensitivity:
        return ""
    return (
        "The result rests on there being no hidden confounder. One that explained "
        f"{share(sensitivity['robustness_value'])} of what is left unexplained, both in who got "
        f"the {report.nouns.offer} and in {report.nouns.outcome}, would erase the effect."
    )


def _assumed(report: Report) -> str:
    if not (assumed := report.settings["assumed"]):
        return ""
    are = "is an assumption" if len(assumed) == 1 else "are assumptions"
    return f"The {listing(assumed)} {are}, not measured. Put in the real figures before acting."


def _left_out(report: Report) -> str:
    dropped = report.run["rows"]["blank_outcomes_dropped"]
    return f"{number(dropped)} rows with a blank outcome were left out." if dropped else ""


def _largest(report: Report) -> str:
    """Where the verdict does not survive, a check warns of it."""
    largest = report.profit["largest_orders"]
    if not largest or largest["verdict"] != report.verdict or report.verdict == "nobody":
        return ""
    return (
        f"Without the {largest['removed']} largest values of {report.nouns.outcome}, the decision "
        f"stands and earns {report.amounts.per_1000(largest['profit']['estimate'])} per 1,000."
    )
