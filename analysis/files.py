"""Writing that a kill or a full disk cannot leave half done."""

import glob
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a hidden path to write to, which becomes `target` only if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(target: Path) -> None:
    """Remove what killed writers of `target` left behind. None may still be running."""
    for draft in target.parent.glob(f".{glob.escape(target.name)}.*.part"):
        draft.unlink()
