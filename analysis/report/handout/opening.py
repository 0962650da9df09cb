"""The opening chart: what each choice earns."""

from analysis.report.brief.slide import bar, profit_axis
from analysis.report.charts.marks import Chart, Rows
from analysis.report.decision import has_own_list, policy_label
from analysis.report.handout.common import roomy, rows_chart
from analysis.report.palette import POLICIES
from analysis.report.report import Report


def choices(report: Report) -> tuple[str, ...]:
    return ("list", "everyone", "nobody") if has_own_list(report) else ("everyone", "nobody")


def choices_chart(report: Report) -> Chart:
    show = report.amounts.per_1000
    rows = [
        bar(policy_label(report, name), report.policies[name]["profit"], 1000, show, POLICIES[name])
        for name in choices(report)
    ]
    return rows_chart(Rows(rows, profit_axis(report), bars=True), roomy(rows))
