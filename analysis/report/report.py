"""One study's results, with the formats and nouns in which to speak of them."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from analysis.report.numbers import Amounts
from analysis.report.words import Nouns, shorten

Table = dict[str, Any]


def load_results(folder: Path) -> dict[str, Table]:
    """Each JSON file of `folder`, keyed `run`, `ate`, `profit` and so on."""
    return {path.stem: json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))}


@dataclass(frozen=True)
class Report:
    results: dict[str, Table]
    others: dict[str, "Report"] = field(default_factory=dict)
    """The public experiments that have been fetched, by name."""

    @property
    def run(self) -> Table:
        return self.results["run"]

    @property
    def settings(self) -> Table:
        return self.run["settings"]

    @property
    def profit(self) -> Table:
        return self.results["profit"]

    @property
    def policies(self) -> Table:
        return self.profit["policies"]

    @property
    def verdict(self) -> str:
        return self.profit["verdict"]

    @property
    def best_offer(self) -> str:
        return self.profit["best_offer"]

    @property
    def effect(self) -> Table:
        """The best offer's average effect."""
        return self.results["ate"]["offers"][self.best_offer]["aipw"]

    @property
    def sign(self) -> int:
        """+1 where more of the outcome is better, -1 where less is."""
        return 1 if self.settings["goal"] == "higher" else -1

    @property
    def several_offers(self) -> bool:
        return len(self.run["offers"]) > 1

    @property
    def warnings(self) -> list[Table]:
        return [check for check in self.results["checks"]["checks"] if check["status"] == "warn"]

    def label(self, feature: str) -> str | None:
        """What the study calls a feature, if not by its column's name."""
        labels = {name.casefold(): label for name, label in self.settings["labels"].items()}
        return labels.get(feature.casefold())

    @cached_property
    def nouns(self) -> Nouns:
        units = self.settings["units"]
        named = {key: units[key] for key in ("customer", "customers", "offer", "contact")}
        named["outcome"] = units["outcome"] or self.settings["outcome"]
        profit = "net gain" if units["profit_in"] else "profit"
        return Nouns(**{key: shorten(noun, 48) for key, noun in named.items()}, profit=profit)

    @cached_property
    def amounts(self) -> Amounts:
        profits = [self.policies[name]["profit"]["se"] for name in ("everyone", "list")]
        return Amounts(
            currency=self.settings["currency"],
            profit_in=self.settings["units"]["profit_in"],
            outcome_in=self.run["outcome_in"],
            audience=self.profit["audience"],
            profit_noise=max(profits),
            effect_noise=self.effect["se"],
        )
