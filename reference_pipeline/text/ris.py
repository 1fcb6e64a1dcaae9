"""Reads the entries of an RIS file, one at a time."""

import re
from collections.abc import Iterable, Iterator

# Exporters differ in the spaces around the dash, and word processors in the dash.
_TAG = re.compile(r"\s*([A-Z][A-Z0-9])\s{1,3}[-–—](?:\s|$)")
_START = re.compile(r"^[ \t]*+TY[ \t]{1,3}- ", re.M)
BOOKS = ("BOOK", "EBOOK", "EDBOOK")


class RisEntry(dict[str, list[str]]):
    """The values of each tag."""

    line = 0

    def first(self, *tags: str) -> str:
        """Returns the first value of the first of these tags that has one, or ""."""
        return next((value for tag in tags for value in self.get(tag, ()) if value), "")

    @property
    def kind(self) -> str:
        """The type of work, such as JOUR."""
        return self.first("TY").upper()

    def people(self) -> list[str]:
        """Returns the authors or, of a book that has none, the editors."""
        editors = (self.get("ED") or self.get("A2")) if self.kind in BOOKS else None
        return self.get("AU") or self.get("A1") or editors or []

    def title(self) -> str:
        """Returns the work's own title."""
        return self.first("TI", "T1", "CT") or (self.first("BT") if self.kind in BOOKS else "")

    def journal(self) -> str:
        """Returns the name of the journal or book that holds the work."""
        return "" if self.kind in BOOKS else self.first("JF", "T2", "JO", "BT", "JA", "J2", "J1")

    def pmid(self) -> str:
        """Returns the PMID. Each database puts its own number under AN, so that counts only from PubMed."""
        is_from_pubmed = re.search(r"(?i)pubmed|medline|nlm", self.first("DB") + self.first("DP"))
        return self.first("PM") or (self.first("AN") if is_from_pubmed else "")


def is_ris(text: str) -> bool:
    """Returns whether a line opens an RIS entry."""
    return "TY" in text and bool(_START.search(text))


def entries(lines: Iterable[str]) -> Iterator[RisEntry]:
    """Yields each entry, whether or not it is closed by `ER`. A line without a tag continues the one before."""
    entry = RisEntry()
    values: list[list[str]] = []  # each a tag, and then its lines
    for number, line in enumerate(lines, 1):
        tag = _TAG.match(line)
        if tag and tag[1] in ("TY", "ER"):
            if values:
                yield _filled(entry, values)
            entry, values = RisEntry(), []
            entry.line = number
        if tag and (values or tag[1] == "TY"):
            values.append([tag[1], line[tag.end() :]])
        elif values:
            values[-1].append(line)
    if values:
        yield _filled(entry, values)


def _filled(entry: RisEntry, values: list[list[str]]) -> RisEntry:
    for tag, *lines in values:
        entry.setdefault(tag, []).append(" ".join(" ".join(lines).split()))
    return entry
