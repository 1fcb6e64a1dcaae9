"""Reads the entries of BibTeX and BibLaTeX, with their strings expanded and their cross-references followed."""

import logging
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

import bibtexparser
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Entry as Block

from reference_pipeline.text import identifiers
from reference_pipeline.text.cleaning import surname_first
from reference_pipeline.text.latex import as_text

# It would log each broken entry, which we report ourselves.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

_INHERITED = ("year", "date", "volume", "series", "journal")
_LINKS = ("doi", "eprint", "arxivid", "eid", "journal", "url", "howpublished")
_VERBATIM = re.compile(r"\\(?:url|doi)\b|[\\{}]")
_PARTICLE = re.compile(r"(?<= )[a-z]")
_ADS_ADDRESS = re.compile(r"(?:/abs/|bibcode=)([^/]{19})")


class BibtexEntry(NamedTuple):
    """One entry. If its braces, quotes or commas do not add up, it has no kind, key or fields."""

    line: int
    raw: str
    kind: str = ""
    key: str = ""
    fields: Mapping[str, str] = {}

    def first(self, *names: str) -> str:
        """Returns the first of these fields that has a value, as plain text."""
        return as_text(next((self.fields[name] for name in names if self.fields.get(name)), ""))

    def people(self) -> list[str]:
        """Returns the authors, or else the editors, surname first. The last may be "others"."""
        names = split_multiple_persons_names(self.fields.get("author") or self.fields.get("editor", ""))
        return [_inverted(name) for name in names]

    def links(self) -> list[str]:
        """Returns the texts that may hold its DOI or arXiv id."""
        links = [_VERBATIM.sub("", self.fields.get(name, "")) for name in _LINKS]
        # A note's DOI is as often that of an erratum or a reprint.
        return [*links, identifiers.extract(self.fields.get("note", ""))[0].arxiv]

    def bibcode(self) -> str:
        """Returns the bibcode that it states, or ""."""
        address = _ADS_ADDRESS.search(unquote(self.fields.get("adsurl", "")).replace("\\", ""))
        return self.first("bibcode") or (address[1] if address and identifiers.is_bibcode(address[1]) else "")


def entries(text: str) -> Iterator[BibtexEntry]:
    """Yields the entries in the order of the text, broken ones and those with a repeated key included."""
    library = bibtexparser.parse_string(text, parse_stack=[])
    strings: dict[str, str] = {}
    for string in library.strings:
        strings[string.key.lower()] = _value(string.value, strings)
    found = [_entry(block, strings) for block in library.entries]
    for failed in library.failed_blocks:
        if isinstance(failed.ignore_error_block, Block):
            found.append(_entry(failed.ignore_error_block, strings))
        elif failed.ignore_error_block is None:
            found.append(BibtexEntry((failed.start_line or 0) + 1, failed.raw or ""))
    found.sort(key=lambda entry: entry.line)
    by_key = {entry.key.lower(): entry.fields for entry in found if entry.key}
    for entry in found:
        parent = by_key.get(entry.fields.get("crossref", "").lower(), {})
        inherited = {name: value for name, value in parent.items() if name in _INHERITED}
        if "title" in parent:
            inherited["booktitle"] = parent.get("booktitle", parent["title"])
        yield entry._replace(fields={**inherited, **entry.fields})


def _entry(block: Block, strings: Mapping[str, str]) -> BibtexEntry:
    fields = {field.key.lower(): _value(field.value, strings) for field in block.fields}
    return BibtexEntry((block.start_line or 0) + 1, block.raw or "", block.entry_type.lower(), block.key, fields)


def _value(raw: str, strings: Mapping[str, str]) -> str:
    """Joins the pieces around each top-level #, and expands @string names."""
    pieces, piece = [], ""
    for part in raw.split("#"):
        piece += part
        bare = piece.strip()
        if bare.count("{") > bare.count("}") or (bare[:1] == '"' and not bare[1:].endswith('"')):
            piece += "#"
        else:
            pieces.append(bare[1:-1] if bare[:1] in ("{", '"') else strings.get(bare.lower(), bare))
            piece = ""
    return "".join(pieces) + piece.removesuffix("#")


def _inverted(name: str) -> str:
    text = surname_first(" ".join(as_text(name).split()))
    if "," in text:
        surname, *suffix, given = text.split(",")
        return ",".join([surname, given, *suffix])
    if " " not in text or (name.startswith("{") and name.count("{") == 1 and name.endswith("}")):
        return text
    particle = _PARTICLE.search(text)
    start = particle.start() if particle else text.rindex(" ") + 1
    return f"{text[start:]}, {text[:start].strip()}"
