"""Slide 4: profit by depth, and the margin or cost at which the verdict changes."""

import math

from analysis.report.brief.slide import Fact, Slide, sentences, slide_chart
from analysis.report.charts.marks import Chart, Guide, Line, Plot, Points
from analysis.report.decision import has_own_list, policy_phrase
from analysis.report.numbers import count, exact_share, share
from analysis.report.palette import MUTED, POLICIES
from analysis.report.prices import other_costs, prices_used
from analysis.report.report import Report, Table
from analysis.report.words import capital

_MOVES = {"below": "falls below", "above": "rises above"}


def money_slide(report: Report) -> Slide:
    return Slide(
        headline=_headline(report),
        chart=_chart(report),
        see=_see(report),
        panel=[_price(report, "margin"), _price(report, "cost"), _downside(report)],
        notes=[
            sentences(prices_used(report), *other_costs(report)),
            "Each turning point moves one of the two and leaves the other as it is. The list is "
            "drawn up again at each margin and cost, whereas a break-even value leaves it unchanged.",
            "The curve is measured with noise, so its highest point is not a better place to stop.",
        ],
    )


def _now(report: Report, price: str) -> float:
    profit = report.profit
    return (
        profit["average_margin"] if price == "margin" else profit["average_cost"][report.best_offer]
    )


def _show(report: Report, price: str, value: float) -> str:
    """A turning point, in enough digits to differ from the price as it stands."""
    close = math.isclose(value, _now(report, price), rel_tol=0.06)
    if price == "margin":
        return share(value, 1 if close or value < 0.1 else 0)
    return report.amounts.price(float(f"{value:.{3 if close or value >= 1 else 2}g}"))


def _changes(report: Report, price: str) -> dict[str, Table]:
    return {side: c for side, c in report.profit["verdict_changes"][price].items() if c}


def _headline(report: Report) -> str:
    turns = []
    for price in ("margin", "cost"):
        now = _now(report, price)
        if changes := _changes(report, price):
            side = min(
                changes,
                key=lambda s: max(changes[s]["at"], now) / (min(changes[s]["at"], now) or 1e-12),
            )
            turns.append(f"the {price} {_MOVES[side]} {_show(report, price, changes[side]['at'])}")
    if not turns:
        return "The decision stays the same across a wide range of margins and costs"
    return f"The decision changes if {', or if '.join(turns)}"


def _price(report: Report, price: str) -> Fact:
    now, amounts = _now(report, price), report.amounts
    is_average = not isinstance(report.profit[price], float | int | dict)
    if price == "margin":
        shown = share(now, 1) if is_average else exact_share(now)
    else:
        shown = amounts.money(now) if is_average else amounts.price(now)
    turns = [
        f"{capital(side)} {_show(report, price, change['at'])}, {_instead(report, change['verdict'])}."
        for side, change in _changes(report, price).items()
    ]
    text = sentences(
        *turns or [f"No other {price} that we tried changes the decision."],
        _break_even(report, price),
    )
    return Fact(f"{capital(price)} {shown}{' on average' if is_average else ''}", text)


def _instead(report: Report, verdict: str) -> str:
    return "use a targeted list" if verdict == "list" else f"{report.nouns.contact} {verdict}"


def _break_even(report: Report, price: str) -> str:
    policy = "list" if report.verdict == "list" else "everyone"
    if (at := report.profit["break_even"][policy][price]) is None:
        return ""
    subject = "This list" if policy == "list" else capital(policy_phrase(report, policy))
    return f"{subject} breaks even at {_show(report, price, at)}."


def _downside(report: Report) -> Fact:
    amounts, audience = (
        report.amounts,
        f"{count(report.profit['audience'])} {report.nouns.customers}",
    )
    if report.verdict != "nobody":
        low = report.policies[report.verdict]["total"]["low"]
        result = "a loss" if low < 0 else f"still a {report.nouns.profit}"
        return Fact(
            f"Downside {amounts.total(low)}", f"The low end of the range over {audience}: {result}."
        )
    high = max(report.policies[name]["total"]["high"] for name in ("list", "everyone"))
    if high <= 0:
        return Fact(
            "Nothing forgone",
            f"Even at the top of its range, {policy_phrase(report, 'everyone')} earns nothing.",
        )
    return Fact(
        f"At stake {amounts.total(high)}",
        f"The most that holding back is likely to forgo, over {audience}.",
    )


def _chart(report: Report) -> Chart:
    depth, nouns, amounts = report.profit["depth"], report.nouns, report.amounts
    estimate, low, high = ([1000 * v for v in depth[key]] for key in ("estimate", "low", "high"))
    marks: list[Line | Points | Guide] = [
        Guide(y=0),
        Line(depth["share"], estimate, colour=MUTED, low=low, high=high),
    ]
    for name in ("everyone", "list") if has_own_list(report) else ("everyone",):
        policy = report.policies[name]
        profit = policy["profit"]["estimate"]
        label = f"{'The list' if name == 'list' else 'At random' if report.profit['capped'] else 'Everyone'}: {amounts.per_1000(profit)}"
        marks.append(Points([policy["share"]], [1000 * profit], label, POLICIES[name]))
    order = ", best first" if report.run["learns_ranking"] else ""
    y_label = f"{capital(nouns.profit)} per 1,000 {nouns.customers} ({amounts.profit_unit})"
    plot = Plot(
        marks, f"Share of {nouns.customers} to {nouns.contact}{order}", y_label, percent="x"
    )
    return slide_chart(plot, f"Line chart. {y_label}. {_see(report)}")


def _see(report: Report) -> str:
    depth, nouns = report.profit["depth"], report.nouns
    top, at = max(zip(depth["estimate"], depth["share"], strict=True))
    if top <= 0:
        shape = f"At no depth does {nouns.contacting} come out ahead."
    elif at > 0.95:
        shape = (
            f"The {nouns.profit} is highest when {'all' if at == 1 else 'nearly all'} are included."
        )
    else:
        shape = f"The {nouns.profit} is highest near {share(at)}, and going deeper adds nothing."
    if report.profit["capped"]:
        shape += " The curve ignores the cap; the dots obey it."
    return f"{shape} The band shows the range that the evidence allows."
