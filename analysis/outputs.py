"""The output folder: which files in it are ours, and who may write them."""

from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock

DOCUMENTS = ("handout.html", "handout.pdf", "brief.html", "brief.pdf", "brief.pptx")
TARGETS = "targets.csv"
TABLES = ("ate", "grades", "qini", "profit", "drivers", "checks", "run")
"""`run` is written last and removed first, so the rest are whole wherever it exists."""


def table_path(out: Path, name: str) -> Path:
    return out / "results" / f"{name}.json"


def owned(out: Path) -> list[Path]:
    tables = [table_path(out, name) for name in reversed(TABLES)]
    return [*(out / name for name in DOCUMENTS), *tables, out / TARGETS]


def clear(out: Path) -> None:
    """Remove the last run's outputs, and nothing else."""
    for path in owned(out):
        path.unlink(missing_ok=True)


def locked(out: Path) -> BaseFileLock:
    """A re-entrant lock that keeps other runs out of the folder. A kill releases it."""
    out.mkdir(parents=True, exist_ok=True)
    return _lock(out.resolve())


@cache
def _lock(out: Path) -> BaseFileLock:
    return FileLock(out / ".lock")
