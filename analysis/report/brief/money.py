"""Slide 4: profit by depth, and the margin or cost at which the verdict changes."""

import math

from analysis.report.brief.slide import Fact, Slide, profit_axis, sentences, slide_chart
from analysis.report.charts.marks import Chart, Guide, Line, Plot, Points
from analysis.report.decision import has_own_list, policy_label, policy_phrase
from analysis.report.numbers import count, share
from analysis.report.palette import MUTED, POLICIES
from analysis.report.prices import as_set, costs_differ, other_costs, price_name, prices_used
from analysis.report.report import Report, Table
from analysis.report.words import capital, quoted


def money_slide(report: Report) -> Slide:
    return Slide(
        headline=_headline(report),
        chart=_chart(report),
        see=_see(report),
        panel=[_price(report, "margin"), _price(report, "cost"), _downside(report)],
        notes=[
            sentences(prices_used(report), *other_costs(report)),
            "Each turning point moves the margin or the cost, and leaves the other as it is. The "
            "list is drawn up afresh at each, whereas a break-even value leaves it unchanged.",
            "The curve is measured with noise, so its highest point is no guide to where to stop.",
        ],
    )


def _now(report: Report, price: str) -> float:
    if price == "margin":
        return report.profit["average_margin"]
    return report.profit["average_cost"][report.best_offer]


def _show(report: Report, price: str, value: float) -> str:
    """A turning point, in enough digits to differ from the price as it stands."""
    close = math.isclose(value, _now(report, price), rel_tol=0.06)
    if price == "margin":
        return share(value, 1 if close or value < 0.1 else 0)
    return report.amounts.price(float(f"{value:.{3 if close or value >= 1 else 2}g}"))


def _changes(report: Report, price: str) -> dict[str, Table]:
    changes = report.profit["verdict_changes"][price]
    return {side: change for side, change in changes.items() if change}


def _steady_range(report: Report, price: str) -> str:
    ends = {
        side: _show(report, price, turn["at"]) for side, turn in _changes(report, price).items()
    }
    if not ends:
        return f"a wide range of {price}s"
    if len(ends) == 2:
        return f"a {price} between {ends['below']} and {ends['above']}"
    return (
        f"a {price} above {ends['below']}"
        if "below" in ends
        else f"a {price} below {ends['above']}"
    )


def _headline(report: Report) -> str:
    if not _changes(report, "margin") and not _changes(report, "cost"):
        return "The decision holds over a wide range of margins and costs"
    margin, cost = (_steady_range(report, price) for price in ("margin", "cost"))
    holds = "Targeting stays the choice" if report.verdict == "list" else "The decision holds"
    return f"{holds} for {margin}, or for {cost}"


def _price(report: Report, price: str) -> Fact:
    turns = [
        f"{capital(side)} {_show(report, price, change['at'])}, {_instead(report, price, change)}."
        for side, change in _changes(report, price).items()
    ]
    steady = f"No other {price} that we tried changes the decision."
    text = sentences(_break_even(report, price), *turns or [steady])
    if price == "cost" and costs_differ(report):
        text = f"For {quoted(report.best_offer)}, with others in step. {text}"
    return Fact(f"{price_name(report, price)} {as_set(report, price, _now(report, price))}", text)


def _instead(report: Report, price: str, change: Table) -> str:
    if change["verdict"] == "list":
        return "use a targeted list"
    now, even = _now(report, price), report.profit["break_even"]["list"][price]
    past_even = even is not None and min(now, change["at"]) < even < max(now, change["at"])
    if (report.verdict, change["verdict"]) == ("list", "nobody") and past_even:
        return "no shorter list pays either"
    if change["verdict"] == "everyone" and report.profit["capped"]:
        return f"{report.nouns.contact} at random"
    return f"{report.nouns.contact} {change['verdict']}"


def _break_even(report: Report, price: str) -> str:
    """Left out where the verdict turns at that very point."""
    policy = "list" if report.verdict == "list" else "everyone"
    at, turns = report.profit["break_even"][policy][price], _changes(report, price).values()
    if at is None or any(math.isclose(at, turn["at"], rel_tol=0.01) for turn in turns):
        return ""
    subject = "This list" if policy == "list" else capital(policy_phrase(report, policy))
    return f"{subject} breaks even at {_show(report, price, at)}."


def _downside(report: Report) -> Fact:
    total, nouns = report.amounts.total, report.nouns
    audience = f"{count(report.profit['audience'])} {nouns.customers}"
    if report.verdict != "nobody":
        low = report.policies[report.verdict]["total"]["low"]
        result = "a loss" if low < 0 else f"still a {nouns.profit}"
        return Fact(f"Low case {total(low)}", f"The downside, over {audience}, is {result}.")
    high = max(report.policies[name]["total"]["high"] for name in ("list", "everyone"))
    if high <= 0:
        return Fact("Nothing forgone", "Even at the top of its range, going ahead earns nothing.")
    return Fact(
        f"At stake {total(high)}",
        f"The most that holding back is likely to forgo, over {audience}.",
    )


def _chart(report: Report) -> Chart:
    depth, nouns = report.profit["depth"], report.nouns
    estimate, low, high = ([1000 * v for v in depth[key]] for key in ("estimate", "low", "high"))
    marks: list[Line | Points | Guide] = [
        Guide(y=0),
        Line(depth["share"], estimate, colour=MUTED, low=low, high=high),
    ]
    if report.profit["capped"]:
        dot, label = _dot(report, "everyone", ""), _priced(report, "everyone", "At random")
        marks += [dot, Guide(y=dot.y[0], label=label, colour=dot.colour)]
    else:
        marks.append(_dot(report, "everyone", _priced(report, "everyone", "Everyone")))
    # Short of a verdict for the list, the curve is that of one offer, and the list may mix them.
    if report.verdict == "list" or (has_own_list(report) and not report.several_offers):
        at, label = (
            report.policies["list"]["share"],
            _priced(report, "list", policy_label(report, "list")),
        )
        marks += [_dot(report, "list", ""), Guide(x=at, label=label, colour=POLICIES["list"])]
    order = ", best first" if report.run["learns_ranking"] else ""
    x_label = f"Share of {nouns.customers} to {nouns.contact}{order}"
    plot = Plot(marks, x_label, profit_axis(report), percent="x")
    return slide_chart(plot, f"Line chart. {plot.y_label}. {_see(report)}")


def _priced(report: Report, policy: str, name: str) -> str:
    return f"{name}: {report.amounts.per_1000(report.policies[policy]['profit']['estimate'])}"


def _dot(report: Report, name: str, label: str) -> Points:
    policy = report.policies[name]
    return Points([policy["share"]], [1000 * policy["profit"]["estimate"]], label, POLICIES[name])


def _see(report: Report) -> str:
    depth, profit = report.profit["depth"], report.nouns.profit
    _, at = max(zip(depth["estimate"], depth["share"], strict=True))
    band = "The shaded band shows the range in which the truth probably lies."
    if report.profit["capped"]:
        band = "The curve and its range ignore the cap; the dots obey it."
    if max(depth["low"]) <= 0:
        return f"At no share is the {profit} clearly above zero. {band}"
    if report.verdict == "list" and not report.profit["capped"]:
        stop = share(report.policies["list"]["share"])
        return f"The list stops at {stop}, where the model expects no more gain. {band}"
    peak = "when all are included" if at == 1 else f"near {share(at)}"
    return f"The measured {profit} is highest {peak}. {band}"
