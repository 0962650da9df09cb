"""What several chapters share: the models' names, and words that follow the study."""

from collections.abc import Iterable, Sequence

from analysis.report.brief.slide import per_head
from analysis.report.charts.marks import Chart, Rows
from analysis.report.markdown import Markdown
from analysis.report.numbers import Format, Interval, span, with_span
from analysis.report.report import Report, Table
from analysis.report.words import listing

Cells = list[list[str]]
NOT_KNOWN = "–"
LEARNERS = ("s_learner", "t_learner", "x_learner", "causal_forest", "ensemble_half")
"""The models that were trained on one half of the test and graded on the other."""
MODEL_NAMES = {
    "s_learner": "S-learner",
    "t_learner": "T-learner",
    "x_learner": "X-learner",
    "causal_forest": "causal forest",
    "ensemble_half": "ensemble",
    "response": "response model",
    "truth": "true effects",
}


def above(interval: Interval, level: float = 0) -> bool:
    """Whether the whole interval lies above `level`."""
    return interval["low"] > level


def below(interval: Interval, level: float = 0) -> bool:
    return interval["high"] < level


def named(models: Iterable[str]) -> str:
    """`the S-learner and the causal forest`."""
    return listing(f"the {MODEL_NAMES[model]}" for model in models)


def is_about_buying(report: Report) -> bool:
    """Whether the outcome reads as purchases: money, more is better, and most spend nothing."""
    control = report.results["ate"]["arms"][report.run["control"]]
    return (
        report.run["outcome_in"] == "money" and report.sign > 0 and control["nonzero_share"] < 0.5
    )


def offer_drivers(report: Report) -> Table:
    return report.results["drivers"]["offers"][report.best_offer]


def benefit(report: Report) -> str:
    """An effect that is signed so that more is better."""
    return f"{'rise' if report.sign > 0 else 'fall'} in {per_head(report)}"


def effect_axis(report: Report, what: str = "Effect") -> str:
    return f"{what} on {per_head(report)} ({report.amounts.effect_unit})"


def short_unit(report: Report) -> str:
    """The unit of an effect, for a small panel."""
    return "pts" if report.run["outcome_in"] == "rate" else report.amounts.effect_unit


def scaled(report: Report, effects: Iterable[float]) -> list[float]:
    """Effects in the unit of an axis."""
    return [report.amounts.effect_scale * effect for effect in effects]


def lead_of_list(report: Report, rival: Table, gap: Interval) -> str:
    """The list's profit less a rival's, as the two are shown, with the paired interval."""
    profits = (policy["profit"]["estimate"] for policy in (report.policies["list"], rival))
    return f"{report.amounts.gap_per_1000(*profits)} ({span(gap, report.amounts.per_1000)})"


def dimmed(figure: str) -> Markdown:
    """A cell such as `$5 ($2 to $8)`. The theme greys emphasis in a table and keeps it whole."""
    estimate, _, ends = figure.partition(" (")
    return Markdown("{} *{}*").format(estimate, f"({ends}")


def cell(interval: Interval, show: Format) -> Markdown:
    return dimmed(with_span(interval, show))


def by_column(columns: dict[str, dict[str, str]]) -> Cells:
    """A header of the columns' names, then a row for each of the facts that they share."""
    facts = next(iter(columns.values()))
    return [["", *columns], *([fact, *(c[fact] for c in columns.values())] for fact in facts)]


def rows_chart(panel: Rows, height: float | None = None) -> Chart:
    """A chart whose alternative text reads its values out."""
    values = "; ".join(f"{row.label}: {row.text}" if row.text else row.label for row in panel.rows)
    kind = "Bar chart" if panel.bars else "Dot chart"
    return Chart([panel], f"{kind}. {panel.x_label}. {values}.", height=height)


def roomy(rows: Sequence[object]) -> float:
    """The height at which each row has room for a figure with its interval below it."""
    return 0.85 + 0.42 * len(rows)
