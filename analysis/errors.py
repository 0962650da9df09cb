"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches

_NAMES_SHOWN = 12


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the fix."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    names = [repr(option) for option in by_folded.values()]
    more = ", ..." if len(names) > _NAMES_SHOWN else ""
    return f"Choose from: {', '.join(names[:_NAMES_SHOWN])}{more}." if names else "There are none."
