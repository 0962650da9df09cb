"""Where a table starts in a sheet of cells, and the form in which every reader hands one over."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from analysis.arrays import Ints
from analysis.errors import InputError
from analysis.inputs.cells import as_text, is_text
from analysis.inputs.limits import MAX_COLUMNS, refuse_past

PARQUET_SUFFIXES = (".parquet", ".pq")
HEADER_SEARCH_ROWS = 200
_SPELLING_CELLS = 30_000
_HEADER_FILL = 0.75

Batch = tuple[pa.Table, Ints]
"""Some rows, and the number by which a person would find each."""


@dataclass(frozen=True)
class Table:
    """An opened source."""

    title: str
    names: list[str]
    batches: Callable[[list[int]], Iterator[Batch]]
    """Reads the columns at the given places."""
    spellings: pa.Array
    """Text from the first rows, which shows how the file writes numbers and dates."""
    usual_decimal: str | None = "."
    """The decimal mark if those rows show none, or both."""
    counted_in: str = "row"
    known_rows: int = 0
    """Where that is known without reading them."""


def head_rows(columns: int) -> int:
    """How many rows are searched for the way a file writes numbers and dates."""
    return _SPELLING_CELLS // max(columns, 1)


def text_at_head(table: pa.Table) -> pa.Array:
    head = table[: head_rows(table.num_columns)]
    text = [as_text(column).combine_chunks() for column in head.columns if is_text(column)]
    return pa.chunked_array(text, pa.large_string()).unique()


def is_filled(cell: Any) -> bool:
    return bool(str(cell).strip())


def header_row(rows: Sequence[Sequence[Any]], title: str) -> int:
    """The first row with nearly as many different cells as any: titles and notes have fewer."""
    filled = [{str(cell).strip() for cell in row} - {""} for row in rows[:HEADER_SEARCH_ROWS]]
    if not any(filled):
        raise InputError(f"{title} is empty. Export it again.")
    widest = max(map(len, filled))
    refuse_wide(widest, title)
    for place, names in enumerate(filled):
        unnamed_index = len(names) > 1 and not is_filled(rows[place][0])
        if len(names) + unnamed_index >= _HEADER_FILL * widest:
            break
    return place


def refuse_wide(columns: int, title: str) -> None:
    refuse_past(MAX_COLUMNS, columns, title, "columns", "Export only those that the study needs.")
