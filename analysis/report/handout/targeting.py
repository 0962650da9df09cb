"""Tables that turn effects into a list, and set it against other ways of choosing."""

from analysis.report.brief.slide import offer_name
from analysis.report.decision import has_own_list
from analysis.report.handout.common import (
    LEARNERS,
    MODEL_NAMES,
    NOT_KNOWN,
    Cells,
    below,
    cell,
    dimmed,
    lead_of_list,
)
from analysis.report.numbers import number, share
from analysis.report.prices import as_set
from analysis.report.report import Report, Table
from analysis.report.traits import condition
from analysis.report.words import capital, quoted, shorten

_NEARLY_NONE = 0.01
_TRAITS_LISTED = 5


def is_selective(report: Report) -> bool:
    """Whether the list takes enough, and leaves enough, for whom it picks to matter."""
    listed = report.policies["list"]["share"]
    return has_own_list(report) and _NEARLY_NONE < listed < 1 - _NEARLY_NONE


def lead_over(report: Report, rival: Table) -> str:
    """Of the rivals, only `everyone` has no paired gap of its own."""
    gap = rival.get("list_minus") or report.profit["list_minus_everyone"]
    return lead_of_list(report, rival, gap)


def overpromising(report: Report) -> list[str]:
    """Models that expect more than their held-out interval allows, largest excess first."""
    models = report.profit["models"]
    excess = {n: models[n]["expected_profit"] - models[n]["profit"]["high"] for n in LEARNERS}
    return sorted((name for name in excess if excess[name] > 0), key=lambda name: -excess[name])


def leader(report: Report, figure: str) -> str:
    """The model with the highest `expected_profit` or `true_profit`."""
    return max(LEARNERS, key=lambda name: report.profit["models"][name][figure])


def model_rows(report: Report) -> Cells:
    show, rows = report.amounts.per_1000, []
    for name in LEARNERS:
        model = report.profit["models"][name]
        figures = [show(model["expected_profit"]), cell(model["profit"], show)]
        true = [] if model["true_profit"] is None else [show(model["true_profit"])]
        rows.append([capital(MODEL_NAMES[name]), share(model["share"]), *figures, *true])
    return rows


def offer_rows(report: Report) -> Cells:
    amounts, profit = report.amounts, report.profit
    return [
        [
            shorten(offer, 90),
            as_set(report, "cost", profit["average_cost"][offer]),
            cell(to_all["profit"], amounts.per_1000),
            share(report.policies["list"]["shares"][offer]),
        ]
        for offer, to_all in profit["everyone_by_offer"].items()
    ]


def rivals(report: Report) -> dict[str, Table]:
    """The other ways of choosing that this study can value, by name."""
    others = report.profit["alternatives"]
    found = {f"Rule {quoted(name)}": report.policies[name] for name in report.settings["rules"]}
    if is_selective(report):
        found |= {"Response model": others["response"], "Random list": others["random"]}
    return found | ({"Simple rule": others["segments"]} if others["segments"] else {})


def beating_the_list(report: Report) -> list[str]:
    return [name for name, rival in rivals(report).items() if below(rival["list_minus"])]


def rival_rows(report: Report, policies: dict[str, Table]) -> Cells:
    """The list, then each of `policies` with the list's lead over it."""
    return [
        [
            name,
            share(policy["share"]),
            cell(policy["profit"], report.amounts.per_1000),
            dimmed(lead_over(report, policy)) if "list_minus" in policy else NOT_KNOWN,
        ]
        for name, policy in ({"The list": report.policies["list"]} | policies).items()
    ]


def segment_rows(report: Report) -> Cells:
    rows = []
    for segment in report.profit["alternatives"]["segments"]["segments"]:
        who = " and ".join(condition(test) for test in segment["conditions"])
        offer = segment["offer"]
        action = "Leave alone" if offer is None else f"Give {offer_name(report, offer)}"
        rows.append([who, action, share(segment["share"])])
    return rows


def profile_rows(report: Report) -> Cells:
    rows = []
    for trait in report.profit["profile"][:_TRAITS_LISTED]:
        name, sides = shorten(trait["feature"], 60), [trait["on_list"], trait["off_list"]]
        if trait["kind"] in ("number", "date"):
            means = sides if trait["kind"] == "date" else map(number, sides)
            rows.append([f"{name}, on average", *means])
        else:
            level = "yes" if trait["kind"] == "flag" else quoted(trait["level"])
            rows.append([f"{name} is {level}", *map(share, sides)])
    return rows
