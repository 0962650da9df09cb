"""The peers are slow, so their figures are kept, each under a hash of the rows behind it."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import pandas as pd

STORE = Path(__file__).with_name("peer_results.csv")
COLUMNS = ["case", "peer", "rows_hash", "figure"]


def stored(case: str, peer: str, rows: pd.DataFrame, measure: Callable[[], float]) -> float:
    """The kept figure for these very rows, or else a fresh one, which replaces it."""
    rows_hash = hashlib.sha256(rows.to_csv(float_format="%.4f").encode()).hexdigest()[:12]
    kept = _read().query("case == @case and peer == @peer and rows_hash == @rows_hash")
    if len(kept):
        return float(kept["figure"].iloc[0])
    figure = round(measure(), 6)
    table = pd.concat([_read(), pd.DataFrame([[case, peer, rows_hash, figure]], columns=COLUMNS)])
    table = table.drop_duplicates(["case", "peer"], keep="last").sort_values(["case", "peer"])
    table.to_csv(STORE, index=False)
    return figure


def _read() -> pd.DataFrame:
    return pd.read_csv(STORE, dtype={"rows_hash": str})
