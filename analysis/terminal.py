"""What the command shows while it works, and how it ends on bad input."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from analysis.errors import InputError


@contextmanager
def reporting_errors() -> Iterator[None]:
    """End bad input, or a file that cannot be read or written, with a message and status 2."""
    try:
        yield
    except InputError as error:
        _stop(str(error))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _stop(f"{where}{error.strerror or error}. Check the path, its permissions and free space.")


def _stop(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    raise SystemExit(2)


@contextmanager
def rarely_collecting() -> Iterator[None]:
    """For a whole command: searching its imports for garbage takes a fifth of a short run."""
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.freeze()


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that names the current step: on a spinner, or line by line in a log."""
    if not sys.stderr.isatty():
        yield lambda step: print(step, file=sys.stderr, flush=True)
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Working") as status:
        yield lambda step: status.update(Text(step))


def show_table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in header), box=None)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)
