"""What the writers of the formats share."""

import io
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

LIST_SEPARATOR = "|"
CHUNK_BYTES = 1 << 20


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


def gathered(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Chunks of one size, since rows differ in theirs a thousandfold."""
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    if chunk:
        yield bytes(chunk)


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
