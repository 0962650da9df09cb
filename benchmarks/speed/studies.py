"""The benchmark's inputs: the simulated e-mail test, at other sizes and in other shapes."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import yaml
from pyarrow import csv

from analysis import email_experiment

FEATURES = ["recency", "history", "mens", "womens", "zip_code", "newbie", "channel"]
KEYS = {
    "id": "customer_id",
    "treatment": "segment",
    "control": "No E-Mail",
    "outcome": "spend",
    "features": FEATURES,
    "margin": 0.35,
    "cost": 0.5,
}
_BLOCK_ROWS = 1_000_000


def block(rows: int, seed: int, extra: int = 0, levels: int = 0, offers: int = 1) -> pd.DataFrame:
    frame = email_experiment(rows, seed)[["customer_id", *FEATURES, "segment", "spend"]]
    frame["customer_id"] = f"{seed}-" + frame.customer_id.astype(str)
    rng = np.random.default_rng([seed, 1])
    if levels:
        frame["store"] = "store " + pd.Series(rng.integers(0, levels, rows)).astype(str)
    if offers > 1:
        names = "Offer " + pd.Series(rng.integers(0, offers, rows)).astype(str)
        frame["segment"] = frame.segment.where(frame.segment == "No E-Mail", names)
    noise = pd.DataFrame(rng.normal(size=(rows, extra)).round(3)).add_prefix("x")
    return frame.join(noise)


def write_csv(path: Path, rows: int, **shape: int) -> list[str]:
    """Returns the columns' names."""
    with path.open("wb") as file:
        for place, start in enumerate(range(0, rows, _BLOCK_ROWS)):
            part = block(min(_BLOCK_ROWS, rows - start), 100 + place, **shape)
            table = pa.Table.from_pandas(part, preserve_index=False)
            csv.write_csv(table, file, csv.WriteOptions(include_header=place == 0))
    return table.column_names


def write_study(folder: Path, rows: int, **shape: int) -> Path:
    folder.mkdir()
    columns = write_csv(folder / "test.csv", rows, **shape)
    features = [name for name in columns if name not in ("customer_id", "segment", "spend")]
    (folder / "study.yml").write_text(
        yaml.safe_dump(KEYS | {"data": "test.csv", "features": features})
    )
    return folder / "study.yml"


def variant(study: Path, name: str, **keys: Any) -> Path:
    other = study.with_name(f"{name}.yml")
    other.write_text(yaml.safe_dump(yaml.safe_load(study.read_text()) | keys))
    return other
