"""Tables of the decision: its totals, its other prices, and the truth behind it."""

from analysis.report.decision import policy_label
from analysis.report.handout.common import NOT_KNOWN, Cells, by_column, cell
from analysis.report.handout.opening import choices
from analysis.report.handout.targeting import rivals
from analysis.report.markdown import bold
from analysis.report.numbers import count, exact_share, share, span
from analysis.report.report import Report, Table
from analysis.report.words import capital

_MARGINS_SHOWN = 5
_COSTS_SHOWN = 4


def total_cells(report: Report) -> Cells:
    """A column for each choice but nobody, under a header."""
    columns = {policy_label(report, name): _totals(report, name) for name in choices(report)[:-1]}
    return by_column(columns)


def _totals(report: Report, name: str) -> dict[str, str]:
    amounts, nouns, policy = report.amounts, report.nouns, report.policies[name]
    fixed_cost = report.settings["fixed_cost"] * (policy["share"] > 0)
    return {
        f"{capital(nouns.customers)} reached": count(policy["contacts"]),
        "All costs": amounts.money(policy["cost"] * report.profit["audience"] + fixed_cost, 0),
        f"{capital(nouns.profit)} after costs": bold(amounts.total(policy["total"]["estimate"])),
        "Its interval": span(policy["total"], amounts.total),
        "Per 1,000": cell(policy["profit"], amounts.per_1000),
    }


def what_if_cells(report: Report) -> Cells:
    """A few of the grid's margins by a few of its costs, under a header. Bold is settled."""
    grid = report.profit["what_if"]
    margins = _spaced(len(grid["margins"]), grid["margin_index"], _MARGINS_SHOWN)
    costs = _spaced(len(grid["costs"]), grid["cost_index"], _COSTS_SHOWN)
    header = ["Margin", *(f"Cost {report.amounts.price(grid['costs'][c])}" for c in costs)]
    rows = [
        [
            exact_share(grid["margins"][m]),
            *(_verdict_at(report, grid["cells"][m][c]) for c in costs),
        ]
        for m in margins
    ]
    return [header, *rows]


def _spaced(length: int, own: int, most: int) -> list[int]:
    """Up to `most` evenly spaced places around `own`."""
    places = range(own % 2, length, 2)
    return sorted(sorted(places, key=lambda place: abs(place - own))[:most])


def _verdict_at(report: Report, priced: Table) -> str:
    text = capital(priced["verdict"])
    if priced["verdict"] != "nobody":
        text += f": {report.amounts.per_1000(priced['profit']['estimate'])}"
    return bold(text) if priced["settled"] else text


def truly_best(report: Report) -> str:
    """The choice with the highest true profit. A tie, as shown, goes to the verdict."""
    true, show = (
        {c: report.policies[c]["true_profit"] for c in choices(report)},
        report.amounts.per_1000,
    )
    best = max(true, key=true.__getitem__)
    return report.verdict if show(true[best]) == show(true[report.verdict]) else best


def missed(report: Report) -> list[str]:
    """The names of the policies whose interval does not hold their true profit."""
    return [
        name
        for name, policy in _revealed(report).items()
        if not policy["profit"]["low"] <= policy["true_profit"] <= policy["profit"]["high"]
    ]


def truth_rows(report: Report) -> Cells:
    show, best = report.amounts.per_1000, report.profit["best_possible"]
    rows = [
        [name, share(p["share"]), cell(p["profit"], show), show(p["true_profit"])]
        for name, p in _revealed(report).items()
    ]
    return [
        *rows,
        ["Best possible list", share(best["share"]), NOT_KNOWN, show(best["true_profit"])],
    ]


def _revealed(report: Report) -> dict[str, Table]:
    ours = {policy_label(report, name): report.policies[name] for name in choices(report)[:-1]}
    return ours | rivals(report)
