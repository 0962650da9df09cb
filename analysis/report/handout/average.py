"""Tables and charts of the test itself and of its average effect."""

from analysis.report.brief.slide import effect_bar
from analysis.report.charts.marks import Chart, Rows
from analysis.report.handout.common import Cells, effect_axis, roomy, rows_chart
from analysis.report.markdown import Markdown, bold
from analysis.report.numbers import count, share
from analysis.report.palette import GREEN, GREY
from analysis.report.report import Report
from analysis.report.words import capital, shorten

_CHECKS = {"largest_orders": "outliers"}
_NOTHING_TO_DO = "Nothing to do."
_OFFERS_WITH_RAW_GAP = 4


def arm_rows(report: Report) -> Cells:
    """Size and mean, and unless the outcome is yes or no, its spread and how often it is not 0."""
    level, rows = report.amounts.level, []
    for name in (report.run["control"], *report.run["offers"]):
        arm = report.results["ate"]["arms"][name]
        rows.append([shorten(name, 90), count(arm["rows"]), level(arm["mean"])])
        if report.run["outcome_in"] != "rate":
            rows[-1] += [level(arm["sd"]), share(arm["nonzero_share"], 1)]
    return rows


def example_scores(report: Report) -> dict[str, float] | None:
    """Two treated rows' scores if the model guesses the arms' means: one at 0, one typical."""
    drivers = report.results["drivers"]
    arm, control = (drivers["arms"][name] for name in (report.best_offer, report.run["control"]))
    if drivers["weighted"] or not 0 < arm["nonzero_share"] < 1:
        return None
    outcomes = {"zero": 0, "other": arm["nonzero_mean"]}
    guess = arm["mean"] - control["mean"]
    scores = {name: guess + (y - arm["mean"]) / arm["share"] for name, y in outcomes.items()}
    return scores | {"outcome": arm["nonzero_mean"]}


def check_rows(report: Report) -> Cells:
    rows = []
    for check in report.results["checks"]["checks"]:
        name = capital(_CHECKS.get(check["name"], check["name"]))
        advice = "" if check["advice"] == _NOTHING_TO_DO else check["advice"]
        status: str | Markdown = "Passes" if check["status"] == "pass" else bold("Warns")
        rows.append([name, status, f"{check['finding']} {advice}".strip()])
    return rows


def effect_chart(report: Report) -> Chart:
    offers, rows = report.results["ate"]["offers"], []
    for offer, effects in offers.items():
        name = f"{shorten(offer, 30)}: " if report.several_offers else ""
        rows.append(effect_bar(report, capital(f"{name}doubly robust"), effects["aipw"], GREEN))
        if len(offers) <= _OFFERS_WITH_RAW_GAP:
            label = capital(f"{name}difference in means")
            rows.append(effect_bar(report, label, effects["difference_in_means"], GREY))
    height = min(roomy(rows) + 0.12 * len(rows) * report.several_offers, 8)
    return rows_chart(Rows(rows, effect_axis(report)), height)
