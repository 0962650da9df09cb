"""The files that make a folder a Quarto project. The originals stand at the repository's root."""

import shutil
import sys
from pathlib import Path

from analysis.files import atomic

GENERATED = "_generated"
OUTPUT = "_output"
TURN = ".turn"
_PARTS = ("_quarto.yml", "chapters", "templates")
_TEMPLATES = ("brief.qmd", "handout.qmd", "what-if.qmd", "theme")
_IGNORED = (f"/{GENERATED}/", f"/{OUTPUT}/", "/.quarto/", "/_*.local")


def originals() -> Path:
    """A wheel carries a copy of them. An editable install has the checkout."""
    packaged = Path(__file__).with_name("originals")
    return packaged if packaged.is_dir() else Path(__file__).parents[2]


def create_project(folder: Path) -> None:
    """Make `quarto render` work in `folder`, and leave whatever is there as it is."""
    for part in _PARTS:
        _copy_missing(originals() / part, folder / part)
    _write_if_missing(
        folder / "_environment.local", f'QUARTO_PYTHON="{Path(sys.executable).as_posix()}"\n'
    )
    _write_if_missing(folder / ".gitignore", "".join(f"{line}\n" for line in _IGNORED))


def copy_templates(own: Path | None, target: Path) -> None:
    """The user's chapters and templates where `own` has them, and otherwise the originals."""
    if own and any((own / "templates" / name).exists() for name in _TEMPLATES):
        _copy_missing(own / "templates", target / "templates")
    _copy_missing(originals() / "templates", target / "templates")
    has_chapters = own is not None and any(own.glob("chapters/*.qmd"))
    _copy_missing((own if own and has_chapters else originals()) / "chapters", target / "chapters")


def _copy_missing(source: Path, target: Path) -> None:
    if source.is_dir():
        for entry in source.iterdir():
            if entry.name != "__pycache__":
                _copy_missing(entry, target / entry.name)
    elif not target.exists():
        with atomic(target) as draft:
            shutil.copyfile(source, draft)


def _write_if_missing(target: Path, text: str) -> None:
    if not target.exists():
        target.write_text(text, encoding="utf-8")
