"""Tables and progress bars. Progress goes to standard error, so that standard output can be piped."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

ShowProgress = Callable[[str, int, int], None]  # phase, done, total

# Publishers' text must not be able to move the cursor or recolour the terminal.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
SECONDS_BETWEEN_PLAIN_LINES = 5


def printable(value: object) -> str:
    return _CONTROL.sub(" ", "" if value is None else str(value))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], widest: int = 80) -> str:
    """Columns of numbers are aligned right; a cell longer than `widest` is cut, except in the last column."""
    body = [list(row) for row in rows]
    numeric = [all(isinstance(row[column], int | float | None) for row in body) for column in range(len(headings))]
    lines = [[printable(cell) for cell in row] for row in [headings, *body]]
    lines = [
        [cell if len(cell) <= widest else cell[: widest - 1] + "…" for cell in line[:-1]] + line[-1:] for line in lines
    ]
    widths = [max(len(line[column]) for line in lines) for column in range(len(headings))]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(line, widths, numeric, strict=True)
        ).rstrip()
        for line in lines
    )


@contextmanager
def progress_bar() -> Iterator[ShowProgress]:
    if not sys.stderr.isatty():
        yield _plain_progress()
        return
    from rich.console import Console
    from rich.progress import Progress, TaskID

    # Refreshed by hand: a refresh thread would be copied, with its locks, into forked workers.
    with Progress(console=Console(stderr=True), auto_refresh=False, redirect_stdout=False) as progress:
        bars: dict[str, TaskID] = {}

        def show(phase: str, done: int, total: int) -> None:
            if phase not in bars:
                bars[phase] = progress.add_task(phase)
            progress.update(bars[phase], completed=done, total=total or None, refresh=True)

        yield show


def _plain_progress() -> ShowProgress:
    last_shown: dict[str, float] = {}

    def show(phase: str, done: int, total: int) -> None:
        now = time.monotonic()
        if phase not in last_shown or done == total or now - last_shown[phase] > SECONDS_BETWEEN_PLAIN_LINES:
            last_shown[phase] = now
            print(f"{phase}: {done / total:.0%}" if total else f"{phase} ...", file=sys.stderr)

    return show
