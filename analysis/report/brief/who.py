"""Slide 3: whether we can tell who responds, and who is on the list."""

from analysis.report.brief.effect import per_head
from analysis.report.brief.slide import Fact, Slide, bar, bars
from analysis.report.charts.marks import Chart
from analysis.report.decision import has_own_list
from analysis.report.numbers import count, share, span
from analysis.report.palette import BLUE, GREY
from analysis.report.report import Report, Table
from analysis.report.traits import leaning, segment_rule, typical
from analysis.report.words import capital, clip, listing, quoted, shorten

_TRAITS_SHOWN = 3
_NOTABLE_GAP = 0.2
"""In standard deviations: Cohen's small difference."""


def who_slide(report: Report) -> Slide:
    if not report.run["learns_ranking"]:
        return _unranked(report)
    offer = _offer_shown(report)
    works = report.results["qini"]["ranking_works"][offer]
    groups = report.results["grades"]["offers"][offer]["ensemble"]["groups"]
    groups = sorted(groups, key=lambda group: -report.sign * group["predicted"])
    return Slide(
        headline=_headline(report, offer, works),
        chart=_chart(report, groups, works),
        see=_see(report, groups, works),
        panel=[*_on_and_off(report), _rival(report) or _drivers(report, offer)],
        notes=[
            f"Each group was ranked by a model that had not seen its {report.nouns.customers}, and "
            "its effect was then measured. The ranking counts as working only if its RATE score "
            "is above zero beyond noise.",
            _drivers(report, offer).text,
            *(f"{fact.term}: {fact.text}" for fact in _rivals(report)),
        ],
    )


def _offer_shown(report: Report) -> str:
    works = report.results["qini"]["ranking_works"]
    return next((offer for offer in (report.best_offer, *works) if works[offer]), report.best_offer)


def _traits(report: Report) -> list[Table]:
    profile = report.profit["profile"]
    return [trait for trait in profile if abs(trait["gap"]) >= _NOTABLE_GAP][:_TRAITS_SHOWN]


def _headline(report: Report, offer: str, works: bool) -> str:
    nouns = report.nouns
    named = quoted(offer) if report.several_offers else f"the {nouns.offer}"
    if not works:
        return f"We cannot reliably tell which {nouns.customers} respond best to {named}"
    found = f"We can tell who responds best to {named}"
    if report.verdict != "list":
        return f"{found}, but a list has not shown that it {'pays' if report.verdict == 'nobody' else 'earns more'}"
    traits = [leaning(trait) for trait in _traits(report)[:2]]
    return f"{found}, and the list leans to {listing(traits)}" if traits else found


def _chart(report: Report, groups: list[Table], works: bool) -> Chart:
    amounts, rows, above = report.amounts, [], 0.0
    for group in groups:
        place = "Top" if not above else "Bottom" if group is groups[-1] else "Next"
        label = f"{place} {share(group['share'])}" if len(groups) > 1 else "All alike"
        colour = BLUE if works else GREY
        rows.append(bar(label, group["observed"], amounts.effect_scale, amounts.points, colour))
        above += group["share"]
    return bars(rows, f"Measured change in {per_head(report)} ({amounts.effect_unit})")


def _see(report: Report, groups: list[Table], works: bool) -> str:
    ranked = f"{capital(report.nouns.customers)} in order of predicted response."
    if not works:
        return f"{ranked} The measured effects do not follow that order clearly enough to rule out chance."
    top, bottom = (report.amounts.effect(groups[end]["observed"]["estimate"]) for end in (0, -1))
    return f"{ranked} The measured change is {top} in the top group and {bottom} in the bottom one."


def _on_and_off(report: Report) -> list[Fact]:
    nouns, listed = report.nouns, report.policies["list"]["share"]
    if not listed:
        return [
            Fact(
                "The list is empty",
                f"No group of {nouns.customers} is expected to repay the costs.",
            )
        ]
    if listed > 1 - 1e-9:
        return [
            Fact("All are on the list", f"Every {nouns.customer} is expected to repay the cost.")
        ]
    if not (traits := _traits(report)):
        text = "No single trait sets them clearly apart from those left off."
        return [Fact(f"{share(listed)} are on the list", text)]
    on = "On the list" if report.verdict == "list" else "On the unused list"
    return [
        Fact(f"{on}: {share(listed)}", typical(traits, "on_list")),
        Fact(f"Left off: {share(1 - listed)}", typical(traits, "off_list")),
    ]


def _rival(report: Report) -> Fact | None:
    return next(iter(_rivals(report)), None)


def _rivals(report: Report) -> list[Fact]:
    """The user's own rules, strongest first, and then our readable one."""
    rules = {name: report.policies[name] for name in report.settings["rules"]}
    facts = [
        Fact(f"Your rule {quoted(name, 18)}", _against_list(report, rules[name]))
        for name in sorted(rules, key=lambda name: -rules[name]["profit"]["estimate"])
    ]
    simple = report.profit["alternatives"]["segments"]
    if report.verdict == "list" and simple and (rule := segment_rule(report, simple["segments"])):
        facts.append(Fact("A simple rule", f"{clip(rule, 130)} {_against_list(report, simple)}"))
    return facts


def _against_list(report: Report, rival: Table) -> str:
    show, gap = report.amounts.per_1000, rival["list_minus"]
    if not has_own_list(report):
        return f"It earns {show(rival['profit']['estimate'])} per 1,000 ({span(rival['profit'], show)})."
    earned, ours = rival["profit"]["estimate"], report.policies["list"]["profit"]["estimate"]
    size = report.amounts.gap_per_1000(max(earned, ours), min(earned, ours))
    unclear = ", within chance" if gap["low"] <= 0 <= gap["high"] else ""
    return (
        f"It earns {size} {'less' if earned < ours else 'more'} per 1,000 than the list{unclear}."
    )


def _drivers(report: Report, offer: str) -> Fact:
    drivers = report.results["drivers"]
    terms = drivers["offers"][offer]["findings"]
    features = list(dict.fromkeys(shorten(drivers["terms"][term]["feature"], 28) for term in terms))
    if not features:
        return Fact(
            "No clear driver", "No single trait is tied to the size of the effect beyond chance."
        )
    named = listing(features[:_TRAITS_SHOWN])
    return Fact("What matters", f"The size of the effect varies with {named}, beyond chance.")


def _unranked(report: Report) -> Slide:
    nouns = report.nouns
    if report.run["features"]:
        headline = f"The data is too thin to tell which {nouns.customers} respond best"
        reason = (
            f"With {count(report.run['rows']['customers'])} {nouns.customers}, a group has too few "
            "results to learn from and then check a ranking."
        )
        remedy = "Run a larger test, or pool this one with others like it."
    else:
        headline = f"With no details about each {nouns.customer}, we cannot tell who responds best"
        reason = f"The study names nothing that was known about the {nouns.customers} beforehand."
        remedy = (
            "Add such columns under “features”, and run this brief again. No new test is needed."
        )
    meaning = (
        f"Every {nouns.customer} is taken to respond alike, so the decision rests on the average."
    )
    return Slide(
        headline=headline,
        rows=[Fact("Why", reason), Fact("What follows", meaning), Fact("What would help", remedy)],
        panel=[*_on_and_off(report), *_rivals(report)[:1]],
        notes=[reason, meaning, remedy],
    )
