"""The numbered equations of one handout, gathered as its chapters are filled in."""

from dataclasses import dataclass, field

from analysis.report.markdown import Markdown


@dataclass
class Equations:
    rows: list[tuple[Markdown, str, Markdown]] = field(default_factory=list)
    """For each equation shown so far: a reference to it, what it is, and its function."""

    def add(self, label: str, what: str, function: str) -> Markdown:
        """The mark that numbers an equation as `@eq-<label>`."""
        self.rows.append((Markdown(f"@eq-{label}"), what, Markdown(f"`{function}`")))
        return Markdown(f"{{#eq-{label}}}")
