"""Who is on the list, in words: its profile, and the readable rule."""

from analysis.report.numbers import number, share
from analysis.report.report import Report, Table
from analysis.report.words import capital, listing, quoted, shorten

_OPERATORS = {"<=": "is at most", ">": "is above", "==": "is", "!=": "is not"}
_DATE_OPERATORS = {"<=": "is on or before", ">": "is after"}
_ROOM = 34


def feature_name(report: Report, feature: str, quote: bool = False) -> str:
    """The study's label, or else the column's name, which may need quotes to read as a noun."""
    if label := report.label(feature):
        return shorten(label, _ROOM)
    return quoted(feature, _ROOM) if quote else shorten(feature, _ROOM)


def leanings(report: Report, traits: list[Table]) -> str:
    """How the list differs, as in `with higher history and without “newbie”`."""
    phrases = [_leaning(report, trait) for trait in traits]
    if all(phrase.startswith("with ") for phrase in phrases):
        return f"with {listing(phrase.removeprefix('with ') for phrase in phrases)}"
    return listing(phrases)


def _leaning(report: Report, trait: Table) -> str:
    more = trait["gap"] > 0
    if trait["kind"] in ("category", "flag"):
        return f"{'with' if more else 'without'} {_mark(report, trait)}"
    less, greater = ("earlier", "later") if trait["kind"] == "date" else ("lower", "higher")
    return f"with {greater if more else less} {feature_name(report, trait['feature'])}"


def _mark(report: Report, trait: Table) -> str:
    if trait["kind"] == "flag":
        return feature_name(report, trait["feature"], quote=True)
    return f"{feature_name(report, trait['feature'])} {quoted(trait['level'], _ROOM)}"


def typical(report: Report, traits: list[Table], side: str) -> str:
    """What those `on_list` or `off_list` are like."""
    return f"{capital('; '.join(_typical(report, trait, trait[side]) for trait in traits))}."


def _typical(report: Report, trait: Table, value: float) -> str:
    if trait["kind"] in ("category", "flag"):
        return f"{share(value)} with {_mark(report, trait)}"
    mean = value if trait["kind"] == "date" else number(value)
    return f"{feature_name(report, trait['feature'])} {mean} on average"


def offer_mix(report: Report) -> str:
    """Which offers those on the list get. Empty for a study of one offer."""
    if not report.several_offers:
        return ""
    ours = report.policies["list"]
    sent = sorted(ours["shares"].items(), key=lambda entry: -entry[1])
    parts = [
        f"{share(part / ours['share'])} get {quoted(name, _ROOM)}" for name, part in sent if part
    ]
    return listing(parts if len(parts) <= 3 else [*parts[:2], "the rest get others"])


def segment_rule(report: Report, segments: list[Table]) -> str:
    """The segments as an order, or as one exception. Empty if all get the same."""
    if len({segment["offer"] for segment in segments}) < 2:
        return ""
    verb = capital(report.nouns.contact)
    sent = [_segment(report, s) for s in segments if s["offer"] is not None]
    left = [_segment(report, s) for s in segments if s["offer"] is None]
    if len(left) == 1 < len(sent) and not report.several_offers:
        return f"{verb} all but those whose {left[0]}."
    return f"{verb} those whose {'; and those whose '.join(sent)}."


def _segment(report: Report, segment: Table) -> str:
    tests = " and ".join(map(condition, segment["conditions"]))
    is_named = report.several_offers and segment["offer"] is not None
    return f"{tests} (with {quoted(segment['offer'], _ROOM)})" if is_named else tests


def condition(test: Table) -> str:
    """One test of a segment, as in `recency is at most 3`."""
    value, operator = test["value"], test["operator"]
    name = shorten(test["feature"], _ROOM)
    if value is None:
        return f"{name} is {operator}"
    if operator == "==" and value in (0, 1):  # a yes/no feature: levels are text
        name, stated = f"“{name}”", "is yes" if value else "is no"
    elif not isinstance(value, str):
        stated = f"{_OPERATORS[operator]} {value:,.12g}".replace("-", "−")
    elif operator in _DATE_OPERATORS:
        stated = f"{_DATE_OPERATORS[operator]} {value}"
    else:
        stated = f"{_OPERATORS[operator]} {quoted(value, _ROOM)}"
    return f"{name} {stated}{' (or blank)' if test['or_blank'] else ''}"
