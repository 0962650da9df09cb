"""Sources whose columns carry their own types: Parquet and DataFrames."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from analysis.errors import InputError
from analysis.inputs.cells import as_text, is_text, to_arrow
from analysis.inputs.layout import Batch, Table, refuse_wide

PARQUET_SUFFIXES = (".parquet", ".pq")
_SPELLING_CELLS = 30_000
_BATCH_ROWS = 65_536


def text_at_head(table: pa.Table) -> pa.Array:
    head = table[: _SPELLING_CELLS // max(table.num_columns, 1)]
    text = [as_text(column).combine_chunks() for column in head.columns if is_text(column)]
    return pa.chunked_array(text, pa.large_string()).unique()


def open_frame(frame: pd.DataFrame) -> Table:
    title = "The DataFrame"
    refuse_wide(frame.shape[1], title)
    named_index = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named_index) if named_index else frame

    head = frame.iloc[: _SPELLING_CELLS // max(frame.shape[1], 1)]
    spellings = text_at_head(_columns(head, range(frame.shape[1])))

    def batches(places: list[int]) -> Iterator[Batch]:
        yield _columns(frame, places), np.arange(len(frame)) + 1

    return Table(title, [str(name) for name in frame], batches, spellings, known_rows=len(frame))


def _columns(frame: pd.DataFrame, places: Iterable[int]) -> pa.Table:
    return pa.table({str(n): to_arrow(frame.iloc[:, place]) for n, place in enumerate(places)})


def parquet_parts(folder: Path) -> list[Path]:
    """The Parquet files under a folder, in the order in which they are read."""
    parts = [
        path
        for path in sorted(folder.rglob("*"), key=_natural_order)
        if path.suffix.lower() in PARQUET_SUFFIXES
        and path.is_file()
        and not any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
    ]
    if not parts:
        raise InputError(f"The folder {folder} holds no Parquet files. Name the data file itself.")
    return parts


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.as_posix())


def open_parquet(path: Path, only: Path | None) -> Table:
    """One file or a folder of parts. With `only`, the rows of that part, typed as the folder is."""
    import pyarrow.dataset as ds  # Slow to import, and CSV has no need of it.

    parts = parquet_parts(path) if path.is_dir() else []
    streaming = ds.ParquetFragmentScanOptions(pre_buffer=False, use_buffered_stream=True)
    dataset = ds.dataset(
        [str(part) for part in parts or [path]],
        format=ds.ParquetFileFormat(default_fragment_scan_options=streaming),
        partitioning="hive" if parts else None,
        partition_base_dir=str(path) if parts else None,
    )
    fragments = list(dataset.get_fragments())
    schema = _common_schema([part.physical_schema for part in fragments], dataset.schema, path)
    refuse_wide(len(schema), path.name)

    def read(names: list[str], wanted: Path | None = None) -> Iterator[pa.Table]:
        for part in (f for f in fragments if wanted in (None, Path(f.path))):
            scan = part.to_batches(
                schema, names, batch_size=_BATCH_ROWS, batch_readahead=0, use_threads=False
            )
            yield from map(pa.table, scan)

    def batches(places: list[int]) -> Iterator[Batch]:
        rows_read = 0
        for table in read([schema.names[place] for place in places], only):
            yield table, np.arange(len(table)) + rows_read + 1
            rows_read += len(table)

    head = next(read([field.name for field in schema if is_text(field)]), pa.table({}))
    rows = sum(part.metadata.num_rows for part in fragments)
    return Table(path.name, schema.names, batches, text_at_head(head), known_rows=rows)


def _common_schema(parts: list[pa.Schema], first: pa.Schema, path: Path) -> pa.Schema:
    """One part may hold as integers what another holds as decimals, but none may lack a column."""
    for part in parts:
        if odd := set(part.names) ^ set(parts[0].names):
            raise InputError(
                f"Only some parts of {path.name} have {min(odd)!r}. Export them alike."
            )
    return pa.unify_schemas([first, *parts], promote_options="permissive")
