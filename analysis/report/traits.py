"""Who is on the list, in words: its profile, and the readable rule."""

from analysis.report.numbers import number, share
from analysis.report.report import Report, Table
from analysis.report.words import capital, quoted, shorten

_OPERATORS = {"<=": "is at most", ">": "is above", "==": "is", "!=": "is not"}
_DATE_OPERATORS = {"<=": "is on or before", ">": "is after"}
_ROOM = 26


def leaning(trait: Table) -> str:
    """The way in which the list differs, as in `higher history`."""
    name, more = shorten(trait["feature"], _ROOM), trait["gap"] > 0
    if trait["kind"] == "category":
        return f"{name} {'' if more else 'other than '}{quoted(trait['level'], _ROOM)}"
    if trait["kind"] == "flag":
        return f"{name} = {'yes' if more else 'no'}"
    less, greater = ("earlier", "later") if trait["kind"] == "date" else ("lower", "higher")
    return f"{greater if more else less} {name}"


def typical(traits: list[Table], side: str) -> str:
    """What those `on_list` or `off_list` are like."""
    return f"{capital('; '.join(_typical(trait, trait[side]) for trait in traits))}."


def _typical(trait: Table, value: float) -> str:
    name = shorten(trait["feature"], _ROOM)
    if trait["kind"] == "category":
        return f"{share(value)} have {name} {quoted(trait['level'], _ROOM)}"
    if trait["kind"] == "flag":
        return f"{share(value)} have {name} = yes"
    return f"average {name} {value if trait['kind'] == 'date' else number(value)}"


def segment_rule(report: Report, segments: list[Table]) -> str:
    """The segments that get an offer, as an order. Empty if none or all get the same."""
    if len({segment["offer"] for segment in segments}) < 2:
        return ""
    parts = [
        " and ".join(map(condition, segment["conditions"]))
        + (f" ({shorten(segment['offer'], _ROOM)})" if report.several_offers else "")
        for segment in segments
        if segment["offer"] is not None
    ]
    return f"{capital(report.nouns.contact)} where {', or '.join(parts)}."


def condition(test: Table) -> str:
    name, value, operator = shorten(test["feature"], _ROOM), test["value"], test["operator"]
    if value is None:
        return f"{name} is {operator}"
    if not isinstance(value, str):
        stated = f"{_OPERATORS[operator]} {value:,.12g}".replace("-", "−")
    elif operator in _DATE_OPERATORS:
        stated = f"{_DATE_OPERATORS[operator]} {value}"
    else:
        stated = f"{_OPERATORS[operator]} {quoted(value, _ROOM)}"
    return f"{name} {stated}{' or blank' if test['or_blank'] else ''}"
