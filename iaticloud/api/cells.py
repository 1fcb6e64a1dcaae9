"""What the writers of tables share."""

import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

LIST_SEPARATOR = "|"
CELLS_PER_BATCH = 20_000


def as_text(value: Any) -> str:
    """Numbers are written in full, with no exponent, and a gap in a list keeps its place."""
    kind = type(value)
    if kind is list or kind is tuple:
        try:
            return LIST_SEPARATOR.join(value)
        except TypeError:
            return LIST_SEPARATOR.join(map(as_text, value))
    if kind is float:
        text = repr(value)
        return format(Decimal(text), "f") if "e" in text else text
    if kind is bool:
        return "true" if value else "false"
    if kind is Decimal:
        return format(value, "f")
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else str(value)


def batches(rows: Iterable[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    """The last batch may be empty. Wide rows come in smaller batches."""
    batch: list[Sequence[Any]] = []
    for row in rows:
        batch.append(row)
        if len(batch) * (len(row) or 1) >= CELLS_PER_BATCH:
            yield batch
            batch = []
    yield batch


class Pipe(io.RawIOBase):
    """A file for a library to write to, which is emptied as the download goes."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(self._parts[-1])

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)
