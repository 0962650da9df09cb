"""The names that chapters may use, beside those that every template has."""

from typing import Any

from analysis.report.report import Report


def handout_context(report: Report) -> dict[str, Any]:
    return {}
