"""Each case that a study can end in gets words that are true of it."""

import itertools
import re

import pandas as pd
import pytest

from analysis.api import analyze
from analysis.policy.segments import Condition
from analysis.report.brief.effect import effect_slide
from analysis.report.brief.slides import brief_context
from analysis.report.decision import summary
from analysis.report.report import Report
from analysis.report.traits import condition, segment_rule
from tests.support.results import interval, report_of, trait

NO_LIST = {"ours": (0, 0, 0)}
BARELY_PAYS = (1, 0.027, 0.039)
LOSES = (1, -0.5, 0.1)
SURVEY = {
    "outcome": "opposition",
    "goal": "lower",
    "effect": (-0.366, 0.007),
    "units": {
        **{"customer": "respondent", "customers": "respondents", "offer": "wording"},
        **{"contact": "ask", "profit_in": "points", "outcome_in": "rate"},
    },
}
VERDICTS = [
    {},
    {"settled": False},
    {"settled": False, "ours": (0.58, 0.052, 0.034), "everyone": BARELY_PAYS},
    {"verdict": "everyone", "ours": (1, 0.5, 0.12)},
    {"verdict": "everyone", "settled": False, "ours": BARELY_PAYS, "everyone": BARELY_PAYS},
    {"verdict": "everyone", "settled": False, "profit": {"list_held_back": True}},
    {"verdict": "everyone", "settled": False, "ours": (0.9, 0.48, 0.12)},
    {"verdict": "nobody", "everyone": LOSES, **NO_LIST},
    {"verdict": "nobody", "settled": False, "everyone": (1, -0.01, 0.1), **NO_LIST},
    {"verdict": "nobody", "settled": False, "everyone": LOSES, "ours": (0.1, -0.01, 0.03)},
    {"verdict": "nobody", "settled": False, "everyone": (0, 0, 0), "budget": 0, **NO_LIST},
    {"settled": False, "ours": (0.56, 0.47, 0.09)},
]
HEADLINES = [
    "Contact the 48% of customers on the list, for a profit of about $720 per 1,000",
    "Contact the 48% of customers on the list: it earns about $720 per 1,000, "
    "though contacting everyone may earn as much",
    "Lean to contacting the 58% of customers on the list: it earns about $52 per 1,000, "
    "but cannot be told from breaking even",
    "Contact everyone, for a profit of about $500 per 1,000 customers",
    "Lean to contacting everyone: it earns about $27 per 1,000 customers, "
    "but cannot be told from breaking even",
    "Contact everyone: it earns about $500 per 1,000 customers, "
    "though a targeted list might earn more",
    "Contact everyone: it earns about $500 per 1,000 customers, "
    "though a targeted list may earn as much",
    "Contact nobody: contacting everyone would lose about $500 per 1,000 customers",
    "Contact nobody for now: no profit is proven, though contacting everyone could still pay",
    "Contact nobody for now: no profit is proven, though a targeted list could still pay",
    "Contact nobody: the cap leaves room for no one",
    "Contact the 56% of customers on the list: it earns about $470 per 1,000, "
    "though contacting everyone may earn more",
]


def slides(**case):
    return brief_context(report_of(**case))["slides"]


def shown(slide):
    facts = [f"{fact.term} {fact.text}" for fact in (*slide.rows, *slide.panel)]
    alt = slide.chart.alt if slide.chart else ""
    return " ".join([slide.headline, slide.see, slide.caution, alt, *facts])


def everything(**case):
    context = brief_context(report_of(**case))
    parts = [" ".join([shown(slide), *slide.notes]) for slide in context["slides"].values()]
    return " ".join([*parts, context["small_print"]])


@pytest.mark.parametrize(("case", "headline"), list(zip(VERDICTS, HEADLINES, strict=True)))
def test_slide_one_states_each_verdict_and_how_sure_it_is(case, headline):
    slide = slides(**case)["decision"]
    assert slide.headline == headline
    assert slide.panel[-1].term == ("Settled" if case.get("settled", True) else "Not settled")
    assert not re.search("uplift|ensemble|robust|confidence|ATE|Qini", shown(slide))


def test_the_figures_of_slide_one_add_up():
    text = shown(slides(ours=(0.48, 0.7204, 0.09), everyone=(1, 0.4996, 0.12))["decision"])
    assert "The list (48%): $720; Everyone: $500; Nobody: $0" in text
    assert "comes out $220 per 1,000 ahead" in text
    assert "9,600 customers to contact, out of 20,000" in text
    assert "$14,400 profit in all, after costs of $4,800" in text


def test_a_list_that_measured_less_than_everyone_says_why_it_is_chosen():
    assert slides(**VERDICTS[11])["decision"].see == (
        "The list comes out $30 per 1,000 behind contacting everyone, within chance. "
        "The list is chosen because the model expects it to earn more."
    )


def test_holding_back_is_set_against_what_going_ahead_could_do():
    sure, unsure = (slides(**VERDICTS[n])["decision"].panel[1] for n in (7, 8))
    assert sure.term == "$10,000 saved"
    assert sure.text.endswith("at worst would lose $13,900 and at best lose $6,100.")
    assert unsure.text.endswith("at worst would lose $4,100 and at best earn $3,700.")


def test_a_stated_audience_puts_the_total_in_the_headline():
    assert slides(audience=20_000)["decision"].headline.endswith("a profit of about $14,400")


@pytest.mark.parametrize("case", [VERDICTS[3], VERDICTS[7]])
def test_a_list_of_all_or_none_is_not_shown_as_a_third_choice(case):
    assert "list" not in slides(**case)["decision"].chart.alt


@pytest.mark.parametrize("case", [VERDICTS[2], VERDICTS[4]])
def test_an_offer_that_works_but_barely_pays_is_called_both(case):
    text = shown(slides(effect=(0.424, 0.13), **case)["effect"])
    assert "raises spend by about $0.42 per customer" in text
    assert "contacting everyone cannot be told from breaking even" in text


@pytest.mark.parametrize(
    ("case", "finding"),
    [
        ({"effect": (0.1, 0.3)}, "The offer has no clear effect on spend"),
        ({"effect": (-1.5, 0.3)}, "The offer backfires: it lowers spend by about $1.50"),
        (SURVEY, "The wording lowers opposition by about 36.6 percentage points"),
        (SURVEY | {"effect": (0.05, 0.01)}, "backfires: it raises opposition by about 5.0"),
        ({"offers": ("Mens", "Womens")}, "“Mens” raises spend by about $2.85"),
    ],
)
def test_slide_two_follows_the_effects_sign_and_the_goal(case, finding):
    assert finding in slides(**case)["effect"].headline


def test_several_offers_lead_with_the_best_single_one():
    slide = slides(offers=("Mens", "Womens"), **VERDICTS[5])["decision"]
    assert slide.headline.startswith("Contact everyone with “Mens”")
    assert slide.chart.panels[0].rows[0].label == "Everyone: Mens"
    assert "but on too little evidence" in slide.see


@pytest.mark.parametrize("case", VERDICTS)
def test_a_survey_never_speaks_of_customers_or_money(case):
    text = everything(**SURVEY, **case)
    assert "respondents" in text
    assert not re.search(r"customer|e-mail|\boffer|contact|profit|\$", text)


@pytest.mark.parametrize(("case", "works"), list(itertools.product(VERDICTS, [True, False])))
def test_a_ranking_is_claimed_only_if_it_works(case, works):
    headline = slides(ranking_works=works, **case)["who"].headline
    assert headline.startswith("We can tell who" if works else "We cannot reliably tell")


def test_slide_three_says_who_is_on_the_list_and_who_is_not():
    profile = [
        trait("history", "number", 412.3, 130.6, 0.9),
        trait("channel", "category", 0.1, 0.6, -0.8, "Phone"),
        trait("age", "number", 41.0, 40.9, 0.01),
    ]
    slide = slides(profit={"profile": profile})["who"]
    assert slide.headline.endswith("those with higher history and without channel “Phone”")
    assert "On the list: 48% History 412 on average; 10% with channel “Phone”." in shown(slide)
    assert "Left off: 52% History 131 on average; 60% with channel “Phone”." in shown(slide)
    named = slides(profit={"profile": profile}, features=["History"], labels={"history": "spend"})
    assert "those with higher spend and" in named["who"].headline


def test_where_lower_is_better_the_top_group_is_the_largest_fall():
    assert "Top 20%: −73.2 pts" in slides(**SURVEY)["who"].chart.alt


def test_without_features_there_is_no_ranking_to_draw():
    slide = slides(features=[], **VERDICTS[3])["who"]
    assert slide.chart is None
    assert slide.headline.startswith("With no details about each customer")


def test_the_users_rule_is_set_against_the_list():
    text = shown(slides(rules={"recent": "history > 3"})["who"])
    assert "“recent” earns $320 less per 1,000 than the list." in text


def test_a_readable_rule_with_one_exception_names_only_that():
    def segment(offer, *tests):
        keys = ("feature", "operator", "value", "or_blank")
        return {"offer": offer, "conditions": [dict(zip(keys, t, strict=True)) for t in tests]}

    web, other = ("channel", "==", "Web", False), ("channel", "!=", "Web", False)
    segments = [
        segment("E-Mail", other),
        segment("E-Mail", web, ("history", ">", 1200.5, False)),
        segment(None, web, ("history", "<=", 1200.5, True)),
    ]
    assert segment_rule(report_of(), segments) == (
        "Contact all but those whose channel is “Web” and history is at most 1,200.5 (or blank)."
    )


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (Condition("member", "==", 1), "“member” is yes"),
        (Condition("member", "==", 0), "“member” is no"),
        (Condition("zone", "==", "1"), "zone is “1”"),
        (Condition("zone", "!=", "NA", or_blank=True), "zone is not “NA” (or blank)"),
        (Condition("balance", ">", -1.0), "balance is above −1"),
        (Condition("joined", "<=", "2024-03-01"), "joined is on or before 2024-03-01"),
        (Condition("age", "known", None), "age is known"),
    ],
)
def test_each_kind_of_condition_keeps_its_meaning(test, words):
    assert condition(vars(test)) == words


def test_slide_four_names_the_turning_points():
    changes = {
        "margin": {
            "below": {"at": 0.05, "verdict": "nobody"},
            "above": {"at": 0.6, "verdict": "everyone"},
        },
        "cost": {"below": None, "above": {"at": 2.5, "verdict": "nobody"}},
    }
    slide = slides(profit={"verdict_changes": changes})["money"]
    assert slide.headline == (
        "Targeting stays the choice for a margin between 5.0% and 60%, or for a cost below $2.50"
    )
    assert slide.panel[0].text == (
        "This list breaks even at 12%. Below 5.0%, no shorter list pays either. "
        "Above 60%, contact everyone."
    )
    steady = {price: {"below": None, "above": None} for price in changes}
    assert "holds over a wide range" in slides(profit={"verdict_changes": steady})["money"].headline


def test_the_downside_is_called_a_loss_only_if_it_is_one():
    assert (
        "Low case $10,900 The downside, over 20,000 customers, is still a profit." in everything()
    )
    assert "Low case −$290 The downside, over 20,000 customers, is a loss." in everything(
        **VERDICTS[2]
    )


def test_a_cap_is_never_called_everyone():
    case = {"verdict": "everyone", "ours": (0.2, 0.1, 0.02), "everyone": (0.2, 0.1, 0.02)}
    slide = slides(budget=2000, **case)["decision"]
    assert slide.headline.startswith("Contact 20% at random")
    assert "everyone" not in shown(slide).lower()


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ({"assumed": ["cost"]}, "Margin 35%, cost $0.50 per customer (assumed)."),
        ({"assumed": ["cost"]}, "The cost is an assumption"),
        (
            {"margin": "rate", "cost": "postage"},
            "35.0% on average, cost $0.50 per customer on average",
        ),
        ({"discount": "10%"}, "spend is before the discount"),
        ({"discount": 5, "outcome_is": "after_discount"}, "spend is after the discount"),
        ({"fixed_cost": 1500}, "after costs of $4,800 and a fixed $1,500"),
        ({"max_contacts": "20%"}, "The cap is 20% of customers."),
        ({"settled": False}, "A randomized test of about 130,000 customers"),
    ],
)
def test_what_was_priced_in_is_said(case, said):
    assert said in everything(**case)


def test_an_open_verdict_beyond_any_test_says_so():
    plan = {"status": "impractical", "customers": 4_250_000, "practical_limit": 400_000}
    slide = slides(settled=False, profit={"next_test": plan})["limits"]
    assert slide.headline.startswith("No practical test could settle")
    assert "about 4,300,000 customers" in shown(slide)


def test_warnings_reach_the_slides_and_none_is_lost():
    warnings = [f"Problem {n}." for n in range(7)]
    deck = slides(warnings=warnings)
    assert deck["decision"].caution.startswith("7 checks on the test raise a warning")
    assert "did not pass every check" in deck["effect"].headline
    assert deck["limits"].rows[-1].term == "Also"
    assert all(warning in " ".join(deck["limits"].notes) for warning in warnings)


def test_data_that_was_not_randomized_says_what_it_rests_on():
    deck = slides(propensity="estimate")
    assert deck["decision"].caution.startswith("Not a randomized test")
    assert "split at random" not in shown(deck["effect"])
    assert "no hidden confounder. One that explained 7%" in shown(deck["limits"])


def test_the_summary_gives_the_verdict_the_profits_and_the_prices():
    report = report_of(settled=False, profit={"lead": interval(0.22, 0.2)})
    assert summary(report.results) == [
        "Contact the 48% of customers on the list.",
        "The evidence does not settle it: contacting everyone may earn as much.",
        "Profit per 1,000 customers, with its 95% interval:",
        "  The list: $720 ($544 to $896)",
        "  Everyone: $500 ($265 to $735)",
        "Margin 35%, cost $0.50 per customer.",
    ]


def test_hillstroms_womens_email_works_but_may_only_break_even(public_data):
    result = analyze(
        pd.read_csv(public_data / "hillstrom.csv"),
        evidence=False,
        **{"treatment": "segment", "control": "No E-Mail", "offers": ["Womens E-Mail"]},
        **{"outcome": "spend", "features": ["recency", "history", "womens"]},
        **{"margin": 0.3, "cost": 0.1, "units": {"offer": "e-mail", "contact": "mail"}},
    )
    slide = effect_slide(Report(result.tables))
    assert re.match(r"The e-mail raises spend by about \$0\.4[23] per customer", slide.headline)
    assert slide.see.endswith("mailing everyone cannot be told from breaking even.")
