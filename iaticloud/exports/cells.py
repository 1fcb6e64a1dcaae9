"""What the writers of the formats share."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from solr.fields import Kind

LIST_SEPARATOR = "|"
CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Column:
    """A column of a format that has types."""

    heading: str
    kind: Kind | None = None  # None when only the values can tell
    many: bool = False


def as_text(value: Any) -> str:
    """Returns a cell's text. Numbers have no exponent, whole ones no `.0`, and a gap in a list keeps its place."""
    kind = type(value)
    if kind is list or kind is tuple:
        return joined(value)
    if kind is float:
        text = repr(value)
        if "e" in text:
            return format(Decimal(text), "f")
        return text.removesuffix(".0")
    if kind is bool:
        return "true" if value else "false"
    if kind is Decimal:
        return re.sub(r"\.0+$", "", format(value, "f"))
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else str(value)


def joined(items: Sequence[Any], separator: str = LIST_SEPARATOR) -> str:
    """Returns a list as one text that can be split again.

    A separator inside an item gets a backslash in front, and backslashes just before any separator are doubled. No
    other backslash is touched, so that nearly all text stays as it was published.
    """
    try:
        text = separator.join(items)
    except TypeError:
        items = list(map(as_text, items))
        text = separator.join(items)
    if text.count(separator) < len(items) and "\\" + separator not in text:
        return text
    escaped = []
    for item in items:
        *parts, last = item.split(separator)
        escaped.append("".join(_ending_doubled(part) + "\\" + separator for part in parts) + last)
    return separator.join([*map(_ending_doubled, escaped[:-1]), *escaped[-1:]])


def _ending_doubled(text: str) -> str:
    return text + text[len(text.rstrip("\\")) :]


def gathered(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yields the pieces joined into chunks of about one size, since rows differ in theirs a thousandfold."""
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
        """Returns what has been written since the last call, and forgets it."""
        parts, self._parts = self._parts, []
        return b"".join(parts)
