"""The names that chapters may use, beside those that every template has."""

from typing import Any

from analysis.report import decision, prices
from analysis.report.brief.money import money_slide
from analysis.report.brief.slide import offer_name, per_head
from analysis.report.handout import (
    average,
    beside,
    forests,
    learners,
    opening,
    ranking,
    responders,
    targeting,
    verdict,
)
from analysis.report.handout.common import (
    MODEL_NAMES,
    above,
    below,
    benefit,
    is_about_buying,
    named,
)
from analysis.report.handout.equations import Equations
from analysis.report.report import Report

_SHARED = (decision, prices)
_CHAPTERS = (opening, average, learners, ranking, responders, forests, targeting, verdict, beside)


def handout_context(report: Report) -> dict[str, Any]:
    ranks = report.run["learns_ranking"]
    return {
        **{module.__name__.rpartition(".")[2]: module for module in _SHARED + _CHAPTERS},
        **{helper.__name__: helper for helper in (above, below, named)},
        "equations": Equations(),
        "model_names": MODEL_NAMES,
        "offer": report.best_offer,
        "the_offer": offer_name(report, report.best_offer),
        "measured": per_head(report),
        "benefit": benefit(report),
        "buying": is_about_buying(report),
        "ranks": ranks,
        "ranking_works": ranks and report.results["qini"]["ranking_works"][report.best_offer],
        "own_list": decision.has_own_list(report),
        "selective": targeting.is_selective(report),
        "other_costs": prices.other_costs(report),
        "money_slide": money_slide(report),
    }
