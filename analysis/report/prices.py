"""The economics behind every profit, in words."""

from analysis.report.numbers import count, exact_share, share, span
from analysis.report.report import Report
from analysis.report.words import capital, listing, quoted, shorten


def prices_used(report: Report) -> str:
    """The margin and the cost behind every profit, and which are only assumed."""
    amounts, settings = report.amounts, report.settings
    prices = {"margin": _margin(report), "cost": _cost(report)}
    if settings["value"] != 1 or "value" in settings["assumed"]:
        each = f"per unit of {report.nouns.outcome}"
        prices["value"] = f"{amounts.price(settings['value'])} {each}"
    parts = [
        f"{name} {price}{' (assumed)' if name in settings['assumed'] else ''}"
        for name, price in prices.items()
    ]
    return f"{capital(', '.join(parts))}."


def _margin(report: Report) -> str:
    if isinstance(report.profit["margin"], str):
        return f"{share(report.profit['average_margin'], 1)} on average"
    return exact_share(report.profit["margin"])


def _cost(report: Report) -> str:
    given, costs, nouns = report.profit["cost"], report.profit["average_cost"], report.nouns
    entries = given.values() if isinstance(given, dict) else [given]
    varies = any(isinstance(entry, str) for entry in entries)
    show = report.amounts.money if varies else report.amounts.price
    each = f"per {nouns.customer}{' on average' if varies else ''}"
    shown = {offer: show(cost) for offer, cost in costs.items()}
    if len(set(shown.values())) == 1:
        return f"{shown[report.best_offer]} {each}"
    if len(shown) > 3:
        ends = {"low": min(costs.values()), "high": max(costs.values())}
        return f"{span(ends, show)} {each} over {count(len(shown))} arms"
    return f"{listing(f'{cost} ({shorten(offer, 24)})' for offer, cost in shown.items())} {each}"


def other_costs(report: Report) -> list[str]:
    """A sentence on each part of the economics beyond the margin and the cost."""
    settings, price = report.settings, report.amounts.price
    found = []
    if discount := settings["discount"]:
        who = "buy" if report.sign > 0 else "stay"
        found.append(
            f"All who get the {report.nouns.offer} and {who} take {_discounts(report, discount)} off, "
            f"even those who would {who} anyway; {report.nouns.outcome} is taken as measured "
            f"{settings['outcome_is'].replace('_', ' the ')}."
        )
    if settings["fixed_cost"]:
        found.append(f"Going ahead at all costs a fixed {price(settings['fixed_cost'])}.")
    if settings["budget"] is not None:
        found.append(f"The budget is {price(settings['budget'])}.")
    if cap := settings["max_contacts"]:
        most = f"{cap} of" if cap.endswith("%") else count(float(cap))
        found.append(f"The cap is {most} {report.nouns.customers}.")
    return found


def _discounts(report: Report, discount: str | dict[str, str]) -> str:
    if isinstance(discount, dict):
        return listing(
            (f"{_discounts(report, d)} ({quoted(o, 20)})" for o, d in discount.items()), "or"
        )
    return discount if discount.endswith("%") else report.amounts.price(float(discount))
