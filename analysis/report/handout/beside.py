"""The fetched public experiments, side by side with a simulated study."""

from dataclasses import replace

from analysis.report.charts.marks import Chart
from analysis.report.decision import action, has_own_list
from analysis.report.handout.common import NOT_KNOWN, Cells, by_column, cell, dimmed, lead_of_list
from analysis.report.handout.responders import predicted_chart
from analysis.report.numbers import count
from analysis.report.report import Report
from analysis.report.words import capital, shorten


def comparison_cells(report: Report) -> Cells:
    """A column for each study, under a header."""
    studies = {"This study": report} | {capital(n): other for n, other in report.others.items()}
    return by_column({name: _column(study) for name, study in studies.items()})


def _column(study: Report) -> dict[str, str]:
    amounts, everyone = study.amounts, study.policies["everyone"]
    rate = lead = NOT_KNOWN
    if study.run["learns_ranking"]:
        grade = study.results["qini"]["offers"][study.best_offer]["ensemble"]["rate_qini"]
        rate = cell(grade, amounts.points)
    if has_own_list(study):
        lead = dimmed(lead_of_list(study, everyone, study.profit["list_minus_everyone"]))
    return {
        "Size": f"{count(study.run['rows']['customers'])} {study.nouns.customers}",
        "Best arm": shorten(study.best_offer),
        "Outcome": f"{capital(study.nouns.outcome)} ({study.settings['goal']} is better)",
        "Average effect": cell(study.effect, amounts.points),
        "RATE-Qini": rate,
        "Everyone, per 1,000": cell(everyone["profit"], amounts.per_1000),
        "List minus everyone": lead,
        "Verdict": action(study),
        "Settled": "Yes" if study.profit["settled"] else "No",
    }


def groups_chart(study: Report) -> Chart:
    """Smaller than the study's own, so that two fit on a page."""
    return replace(predicted_chart(study), height=2.7)
