"""The old home of `parquet_parts`."""

from analysis.inputs.parquet import parquet_parts

__all__ = ["parquet_parts"]
