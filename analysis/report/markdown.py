"""Quarto markdown in which users' text cannot act as markup.

Backslashes and entities do not hold: Quarto expands shortcodes through them, and Typst reads
its own markup afterwards. So each ASCII punctuation mark travels as a private-use character,
and templates/theme/plain-text.lua turns it back once nothing is left to parse it.
"""

import re
import string
from collections.abc import Iterable, Sequence
from typing import Any, Self

from markupsafe import Markup

from analysis.report.words import width

_PRIVATE_USE = 0xE000
_PUNCTUATION = re.compile(rf"(?!(?<=\d)[.,]\d)[{re.escape(string.punctuation)}]")
_BREAKS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029]+")


class Markdown(Markup):
    """Our own markup. Whatever is joined to it or formatted into it is kept as plain text."""

    @classmethod
    def escape(cls, text: Any, /) -> Self:
        if isinstance(text, Markup):
            return cls(text)
        one_line = _BREAKS.sub(" ", str(text))
        return cls(_PUNCTUATION.sub(lambda mark: chr(_PRIVATE_USE + ord(mark[0])), one_line))


def bold(text: str) -> Markdown:
    return Markdown("**{}**").format(text.strip())


def table(
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    caption: str = "",
    label: str = "",
    align: str = "",
) -> Markdown:
    """A table, referred to as `@tbl-<label>`. `align` has an l or r for each column."""
    cells = [[Markdown.escape(cell) for cell in row] for row in (header, *rows)]
    sides = align or "l" + "r" * (len(header) - 1)
    rule = [_rule(*column) for column in zip(zip(*cells, strict=True), sides, strict=True)]
    grid: list[Sequence[str]] = [cells[0], rule, *cells[1:]]
    lines = [f"| {' | '.join(row)} |" for row in grid]
    if caption:
        lines += ["", f": {Markdown.escape(caption)}" + (f" {{#tbl-{label}}}" if label else "")]
    return Markdown("\n" + "\n".join(lines) + "\n")


def _rule(column: Sequence[str], side: str) -> str:
    """Pandoc shares the page's width out by these dashes, if they make a long enough line."""
    longest_word = max(width(word) for cell in column for word in cell.split(" "))
    longest_cell = max(map(width, column[1:]), default=0)
    dashes = "-" * 6 * (min(max(longest_word, longest_cell), 40) + 3)
    return f":{dashes}" if side == "l" else f"{dashes}:"
