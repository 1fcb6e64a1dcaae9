"""Reads the entries of an RIS file, one at a time."""

import re
from collections.abc import Iterable, Iterator

# Exporters differ in the spaces around the dash, and word processors in the dash.
_TAG = re.compile(r"\s*([A-Z][A-Z0-9])\s{1,3}[-–—](?:\s|$)")


class Entry(dict[str, list[str]]):
    """The values of each tag."""

    line = 0

    def first(self, *tags: str) -> str:
        """Returns the first value of the first of these tags that has one, or ""."""
        return next((value for tag in tags for value in self.get(tag, ()) if value), "")


def entries(lines: Iterable[str]) -> Iterator[Entry]:
    """Yields each entry, whether or not it is closed by `ER`. A line without a tag continues the one before."""
    entry = Entry()
    values: list[list[str]] = []  # each a tag, and then its lines
    for number, line in enumerate(lines, 1):
        tag = _TAG.match(line)
        if tag and tag[1] in ("TY", "ER"):
            if values:
                yield _filled(entry, values)
            entry, values = Entry(), []
            entry.line = number
        if tag and (values or tag[1] == "TY"):
            values.append([tag[1], line[tag.end() :]])
        elif values:
            values[-1].append(line)
    if values:
        yield _filled(entry, values)


def _filled(entry: Entry, values: list[list[str]]) -> Entry:
    for tag, *lines in values:
        entry.setdefault(tag, []).append(" ".join(" ".join(lines).split()))
    return entry
