"""Slide 3: whether we can tell who responds, and who is on the list."""

from analysis.report.brief.slide import Fact, Slide, bars, effect_bar, offer_name, per_head
from analysis.report.charts.marks import Chart
from analysis.report.numbers import count, share, span
from analysis.report.palette import BLUE, GREY
from analysis.report.report import Report, Table
from analysis.report.traits import feature_name, leanings, offer_mix, segment_rule, typical
from analysis.report.words import capital, listing, quoted

_TRAITS_SHOWN = 3
_LONGEST_FACT = 180
_NOTABLE_GAP = 0.2
"""In standard deviations: what Cohen (1988) calls a small difference."""


def who_slide(report: Report) -> Slide:
    if not report.run["learns_ranking"]:
        return _unranked(report)
    offer = _offer_shown(report)
    works = report.results["qini"]["ranking_works"][offer]
    groups = report.results["grades"]["offers"][offer]["ensemble"]["groups"]
    groups = sorted(groups, key=lambda group: -report.sign * group["predicted"])
    rivals, drivers = _rivals(report), _drivers(report, offer)
    readable = [fact for fact in rivals if len(fact.text) <= _LONGEST_FACT]
    return Slide(
        headline=_headline(report, offer, works),
        chart=_chart(report, groups, works),
        see=_see(report, groups, works),
        panel=[*_on_and_off(report), *readable, drivers, _weight_on_ranking(report)][:3],
        notes=[
            f"Each group was ranked by a model that had not seen its {report.nouns.customers}, "
            "and its effect was then measured. The ranking counts as working only if its RATE "
            "score is above zero beyond noise.",
            *(f"{fact.term}: {fact.text}" for fact in (drivers, *rivals)),
        ],
    )


def _offer_shown(report: Report) -> str:
    works = report.results["qini"]["ranking_works"]
    return next((offer for offer in (report.best_offer, *works) if works[offer]), report.best_offer)


def _traits(report: Report) -> list[Table]:
    profile = report.profit["profile"]
    return [trait for trait in profile if abs(trait["gap"]) >= _NOTABLE_GAP][:_TRAITS_SHOWN]


def _headline(report: Report, offer: str, works: bool) -> str:
    named = offer_name(report, offer)
    if not works:
        is_guess = report.verdict == "list" and not report.profit["settled"]
        so = ", so the list is only a best guess" if is_guess else ""
        return f"We cannot reliably tell who responds best to {named}{so}"
    found = f"We can tell who responds best to {named}"
    if report.verdict != "list":
        gains = "pays" if report.verdict == "nobody" else "earns more"
        return f"{found}, but targeting has not shown that it {gains}"
    traits = _traits(report)[:2]
    return f"{found}, and the list favours those {leanings(report, traits)}" if traits else found


def _chart(report: Report, groups: list[Table], works: bool) -> Chart:
    places = ["Top", *["Next"] * (len(groups) - 2), "Bottom"] if groups[1:] else ["All"]
    colour = BLUE if works else GREY
    rows = [
        effect_bar(report, f"{place} {share(group['share'])}", group["observed"], colour)
        for place, group in zip(places, groups, strict=True)
    ]
    return bars(rows, f"Change in {per_head(report)} ({report.amounts.effect_unit})")


def _see(report: Report, groups: list[Table], works: bool) -> str:
    ranked = f"{capital(report.nouns.customers)} are in order of predicted response."
    if not works:
        return f"{ranked} The bars do not follow that order clearly enough to rule out chance."
    top, bottom = (report.amounts.points(groups[end]["observed"]["estimate"]) for end in (0, -1))
    return f"{ranked} The measured change is {top} in the top group and {bottom} in the bottom one."


def _on_and_off(report: Report) -> list[Fact]:
    nouns, listed = report.nouns, report.policies["list"]["share"]
    if not listed:
        return [Fact("The list is empty", f"The model picks no {nouns.customer} at these costs.")]
    if listed > 1 - 1e-9:
        mix = offer_mix(report)
        text = f"In it, {mix}." if mix else f"The model leaves no {nouns.customer} out."
        return [Fact("The list holds everyone", text)]
    on = "On the list" if report.verdict == "list" else "On a list"
    if not (traits := _traits(report)):
        return [Fact(f"{on}: {share(listed)}", "The data shows no trait that sets them apart.")]
    return [
        Fact(f"{on}: {share(listed)}", typical(report, traits, "on_list")),
        Fact(f"Left off: {share(1 - listed)}", typical(report, traits, "off_list")),
    ]


def _rivals(report: Report) -> list[Fact]:
    """The user's own rules, strongest first, and then our readable one."""
    rules = {name: report.policies[name] for name in report.settings["rules"]}
    facts = [
        Fact("Your rule", f"{quoted(name)} {_earns(report, rules[name])}")
        for name in sorted(rules, key=lambda name: -rules[name]["profit"]["estimate"])
    ]
    simple = report.profit["alternatives"]["segments"]
    if report.verdict == "list" and simple and (rule := segment_rule(report, simple["segments"])):
        facts.append(Fact("A simple rule", f"{rule} It {_earns(report, simple)}"))
    return facts


def _earns(report: Report, rival: Table) -> str:
    show, gap = report.amounts.per_1000, rival["list_minus"]
    earned, ours = rival["profit"]["estimate"], report.policies["list"]["profit"]["estimate"]
    if report.verdict != "list":
        return f"earns {show(earned)} per 1,000, in a range of {span(rival['profit'], show)}."
    size = report.amounts.gap_per_1000(max(earned, ours), min(earned, ours))
    unclear = ", which may be chance" if gap["low"] <= 0 <= gap["high"] else ""
    return f"earns {size} {'less' if earned < ours else 'more'} per 1,000 than the list{unclear}."


def _drivers(report: Report, offer: str) -> Fact:
    drivers = report.results["drivers"]
    terms = drivers["offers"][offer]["findings"]
    features = list(dict.fromkeys(drivers["terms"][term]["feature"] for term in terms))
    if not features and report.results["qini"]["ranking_works"][offer]:
        return Fact(
            "No single driver", "The ranking holds as a whole, but no trait is proven by itself."
        )
    if not features:
        return Fact("No clear driver", "No single trait is tied to the effect beyond chance.")
    named = listing(
        feature_name(report, feature, quote=True) for feature in features[:_TRAITS_SHOWN]
    )
    return Fact("What matters", f"The effect varies with {named}, beyond chance.")


def _weight_on_ranking(report: Report) -> Fact:
    rests = "rests" if report.verdict == "list" else "does not rest"
    return Fact(
        "What follows", f"The decision {rests} on the model’s choice of {report.nouns.customers}."
    )


def _unranked(report: Report) -> Slide:
    nouns = report.nouns
    if report.run["features"]:
        headline = f"The data is too thin to tell which {nouns.customers} respond best"
        reason = (
            f"Among these {count(report.run['rows']['customers'])} {nouns.customers}, a group has "
            "too few results to learn a ranking from and then check it."
        )
        remedy = "Run a larger test, or pool this one with others like it."
    else:
        headline = f"With no details about each {nouns.customer}, we cannot tell who responds"
        reason = f"The study names nothing that was known about the {nouns.customers} beforehand."
        remedy = "Name such columns under “features” and run it again. No new test is needed."
    decides = (
        "margin and cost set them apart" if report.verdict == "list" else "the average decides"
    )
    meaning = f"All {nouns.customers} are taken to respond alike, so only {decides}."
    return Slide(
        headline=headline,
        rows=[Fact("Why", reason), Fact("What follows", meaning), Fact("What would help", remedy)],
        panel=[
            Fact("No ranking", "This brief makes no claim about who responds more."),
            Fact(
                report.amounts.points(report.effect["estimate"]),
                f"is the average change in {per_head(report)}, and our best guess for anyone.",
            ),
            *_rivals(report),
        ][:3],
        notes=[reason, meaning, remedy],
    )
