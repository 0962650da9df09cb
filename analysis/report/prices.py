"""The economics behind every profit, in words."""

from analysis.report.numbers import count, exact_share, share, span
from analysis.report.report import Report
from analysis.report.words import capital, listing, quoted

_NAMED_ONE_BY_ONE = 3


def prices_used(report: Report) -> str:
    """The margin, the cost and whatever else was priced in, and which are only assumed."""
    settings, price = report.settings, report.amounts.price
    prices = {"margin": _margin(report), "cost": _cost(report)}
    if settings["value"] != 1 or "value" in settings["assumed"]:
        unit = "case" if report.run["outcome_in"] == "rate" else "unit"
        prices["value"] = f"{price(settings['value'])} per {unit} of {report.nouns.outcome}"
    if settings["discount"]:
        prices["discount"] = _discount(report, settings["discount"])
    if settings["fixed_cost"]:
        prices["fixed cost"] = price(settings["fixed_cost"])
    if settings["budget"] is not None:
        prices["budget"] = price(settings["budget"])
    if settings["max_contacts"]:
        prices["cap"] = _cap(report)
    parts = [
        f"{name} {shown}{' (assumed)' if name in settings['assumed'] else ''}"
        for name, shown in prices.items()
    ]
    return f"{capital(', '.join(parts))}."


def other_costs(report: Report) -> list[str]:
    """A sentence on each part of the economics beyond the margin and the cost."""
    settings, price, nouns = report.settings, report.amounts.price, report.nouns
    found = []
    if settings["discount"]:
        act = "buy" if report.sign > 0 else "stay"
        measure = "the value" if report.run["outcome_in"] == "rate" else nouns.outcome
        found.append(
            f"All who get the {nouns.offer} and {act} take the discount, even those who would "
            f"{act} anyway; {measure} is {settings['outcome_is'].replace('_', ' the ')}."
        )
    if settings["fixed_cost"]:
        found.append(f"A fixed cost of {price(settings['fixed_cost'])} is deducted.")
    if settings["budget"] is not None:
        found.append(f"The expected cost stays within {price(settings['budget'])}.")
    if settings["max_contacts"]:
        found.append(f"The cap is {_cap(report)}.")
    return found


def price_name(report: Report, price: str) -> str:
    """`Margin` or `Cost`, or their average where they come from a column."""
    return f"Average {price}" if _varies(report, price) else capital(price)


def as_set(report: Report, price: str, value: float) -> str:
    """A margin or a cost in every digit that the user gave, but an average rounded."""
    if price == "margin":
        return share(value, 1) if _varies(report, price) else exact_share(value)
    return report.amounts.money(value) if _varies(report, price) else report.amounts.price(value)


def costs_differ(report: Report) -> bool:
    return len(set(report.profit["average_cost"].values())) > 1


def _varies(report: Report, price: str) -> bool:
    given = report.profit[price]
    return any(isinstance(p, str) for p in (given.values() if isinstance(given, dict) else [given]))


def _margin(report: Report) -> str:
    margin = as_set(report, "margin", report.profit["average_margin"])
    return f"{margin} on average" if _varies(report, "margin") else margin


def _cost(report: Report) -> str:
    costs = report.profit["average_cost"]
    each = f"per {report.nouns.customer}{' on average' if _varies(report, 'cost') else ''}"
    shown = {offer: as_set(report, "cost", cost) for offer, cost in costs.items()}
    if not costs_differ(report):
        return f"{shown[report.best_offer]} {each}"
    if len(shown) <= _NAMED_ONE_BY_ONE:
        return f"{_by_offer(shown)} {each}"
    ends = {"low": min(costs.values()), "high": max(costs.values())}
    return f"{span(ends, lambda cost: as_set(report, 'cost', cost))} {each}"


def _discount(report: Report, discount: str | dict[str, str]) -> str:
    if not isinstance(discount, dict):
        return discount if discount.endswith("%") else report.amounts.price(float(discount))
    shown = {offer: _discount(report, entry) for offer, entry in discount.items()}
    return _by_offer(shown) if len(shown) <= _NAMED_ONE_BY_ONE else f"by {report.nouns.offer}"


def _by_offer(shown: dict[str, str]) -> str:
    return listing(f"{entry} for {quoted(offer, 32)}" for offer, entry in shown.items())


def _cap(report: Report) -> str:
    cap = report.settings["max_contacts"]
    return f"{f'{cap} of' if cap.endswith('%') else count(float(cap))} {report.nouns.customers}"
