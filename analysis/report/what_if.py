"""The handout's margin and cost controls. Every sentence that they can show is written here."""

import json

from analysis.report.decision import action
from analysis.report.numbers import count, share, span
from analysis.report.prices import as_set, costs_differ, price_name
from analysis.report.report import Report, Table
from analysis.report.words import quoted


def what_if_labels(report: Report) -> dict[str, str]:
    labels = {price: price_name(report, price) for price in ("margin", "cost")}
    if costs_differ(report):
        labels["cost"] += f" of {quoted(report.best_offer)}, others in step"
    return labels


def what_if_texts(report: Report) -> str:
    """What each position of the sliders shows, as JSON."""
    grid = report.profit["what_if"]
    texts = {
        "margin": [as_set(report, "margin", margin) for margin in grid["margins"]],
        "cost": [as_set(report, "cost", cost) for cost in grid["costs"]],
        "cells": [[_cell(report, cell) for cell in row] for row in grid["cells"]],
    }
    return json.dumps(texts, ensure_ascii=False, separators=(",", ":"))


def _cell(report: Report, cell: Table) -> dict[str, str]:
    amounts = report.amounts
    acts = cell["verdict"] != "nobody"
    return {
        "verdict": cell["verdict"],
        "action": action(report, cell),
        "settled": "Settled by the evidence" if cell["settled"] else "Not settled by the evidence",
        "contacts": count(cell["contacts"]),
        "share": share(cell["share"]),
        "profit": amounts.per_1000(cell["profit"]["estimate"]),
        "profit-range": span(cell["profit"], amounts.per_1000) if acts else "",
        "total": amounts.total(cell["total"]["estimate"]),
        "total-range": span(cell["total"], amounts.total) if acts else "",
    }
