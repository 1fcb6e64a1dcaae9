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
    """Returns a value as text without control characters."""
    if value is None:
        return ""
    return _CONTROL.sub(" ", str(value))


def cut(text: str, widest: int) -> str:
    """Returns the text, cut short with an ellipsis if it is longer than `widest`."""
    return text if len(text) <= widest else text[: widest - 1] + "…"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], widest: int = 80) -> str:
    """Returns rows as text, with numbers aligned right. Cells longer than `widest` are cut, but not the last."""
    columns = list(zip(headings, *rows, strict=True))
    laid_out = []
    for number, (heading, *cells) in enumerate(columns, start=1):
        texts = [printable(cell) for cell in (heading, *cells)]
        if number < len(columns):
            texts = [cut(text, widest) for text in texts]
        width = max(map(len, texts))
        texts.insert(1, "-" * width)
        align = str.rjust if all(isinstance(cell, int | float | None) for cell in cells) else str.ljust
        laid_out.append([align(text, width) for text in texts])
    return "\n".join("  ".join(line).rstrip() for line in zip(*laid_out, strict=True))


@contextmanager
def progress_bar() -> Iterator[ShowProgress]:
    """Yields a function that shows progress: as bars on a terminal, and otherwise as an occasional line."""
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
