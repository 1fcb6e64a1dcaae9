"""Reads catalogue files. The format is told from the content: JSON Lines, a JSON list, CSL-JSON or BibTeX."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from iaticloud.errors import Refused
from iaticloud.text.decoding import decode
from reference_pipeline.catalogue.records import cleaned_record, text
from reference_pipeline.reference import RecordValues
from reference_pipeline.text.cleaning import unescape
from reference_pipeline.text.identifiers import extract

Read = Iterator[tuple[str, RecordValues | Refused]]  # where in the file, and the record or what is wrong with it

BLOCK_BYTES = 4 << 20
_COMMENTS = ("#", "//", "```")
# Around the records in a reply of ADS's search or of Crossref's, and in Zotero's export.
_WRAPPERS = ("response", "docs", "message", "items")
# With Crossref's names for the same types.
_CSL_DOCTYPES = {
    "journal-article": "article",
    "proceedings-article": "inproceedings",
    "book-chapter": "inbook",
    "monograph": "book",
    "dissertation": "phdthesis",
    "posted-content": "eprint",
    "article-journal": "article",
    "article-magazine": "article",
    "article": "eprint",
    "paper-conference": "inproceedings",
    "chapter": "inbook",
    "book": "book",
    "thesis": "phdthesis",
    "report": "techreport",
    "software": "software",
}


def records(path: Path) -> Read:
    """Yields each record of the file, or what is wrong with it, with its place in the file."""
    lines = enumerate(_lines(path), 1)
    number, first = next(((number, line) for number, line in lines if _uncommented(line).strip()), (0, ""))
    opening = first.strip()
    if opening.startswith("{") and opening != "{" and not opening.endswith(("[", ",")):
        for number, line in chain([(number, first)], lines):  # noqa: B020
            if _uncommented(line).strip():
                yield from _json(line, f"line {number}")
        return
    rest = chain("\n" * (number - 1), [first], (line for _, line in lines))
    if opening.startswith(("[", "{")):
        yield from _json("".join(map(_uncommented, rest)), "")
    else:
        from reference_pipeline.catalogue import bibtex

        yield from ((f"line {line}", found) for line, found in bibtex.read("".join(rest)))


def journal_names(path: Path) -> list[tuple[str, str]]:
    """Returns pairs of bibstem and name: the columns with those headings, or else the first two."""
    rows, stem, name = _table(path), 0, 1
    for at, row in enumerate(rows[:20]):
        headings = [cell.lower() for cell in row]
        if "bibstem" in headings and len(row) > 1:
            stem = headings.index("bibstem")
            name = headings.index("name") if "name" in headings else (stem + 1) % len(row)
            rows = rows[at + 1 :]
            break
    pairs = list(filter(all, ((row[stem], unescape(row[name])) for row in rows if len(row) > max(stem, name))))
    if not pairs:
        raise Refused(f"{path} holds no journal names. Give a bibstem, a tab and a name on each line.")
    return pairs


def _table(path: Path) -> list[list[str]]:
    """The rows of a delimited file, without comments, blank lines and empty columns."""
    lines = [line for line in decode(path.read_bytes()).splitlines() if line.strip() and not line.startswith("#")]
    delimiter = max("\t;,|", key=lambda mark: len([line for line in lines[:200] if mark in line]))
    # In tab-separated lists a quotation mark is part of a name.
    table = (line.split("\t") for line in lines) if delimiter == "\t" else csv.reader(lines, delimiter=delimiter)
    try:
        rows = [[text(cell.strip(' "')) for cell in row] for row in table]
    except csv.Error as error:
        raise Refused(f"{path} is not a table: {error}.") from None
    used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
    return [[row[column] for column in used if column < len(row)] for row in rows]


def _lines(path: Path) -> Iterator[str]:
    """In blocks of whole lines, so that a large catalogue is never held at once."""
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            # In UTF-16 a line end is no single byte to stop at.
            block += file.read() if b"\0" in block[:100] else file.readline()
            yield from io.StringIO(decode(block), newline=None)


def _uncommented(line: str) -> str:
    return "\n" if line.startswith(_COMMENTS) else line


def _json(content: str, place: str) -> Read:
    try:
        value = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        yield place or f"line {error.lineno}", Refused(f"This is not JSON: {error.msg}.")
        return
    for wrapper in _WRAPPERS:
        if isinstance(value, dict) and isinstance(value.get(wrapper), dict | list):
            value = value[wrapper]
    items = enumerate(value, 1) if isinstance(value, list) else [(0, value)]
    for number, item in items:
        where = f"item {number}" if number else place or "line 1"
        try:
            if not isinstance(item, dict):
                raise Refused("A record must be a JSON object.")
            item = {name.lower(): field for name, field in item.items()}
            is_row = "bibcode" in item or ("issued" not in item and item.keys() & {"year", "pub", "journal"})
            yield where, _from_row(item) if is_row else _from_csl(item)
        except Refused as problem:
            yield where, problem


def _from_row(row: dict[str, Any]) -> RecordValues:
    dois = row.get("doi")
    return cleaned_record(
        row.get("bibcode", row.get("id")),
        map(_person, _listed(row.get("author") or row.get("authors"))),
        [row.get("arxiv"), *(dois if isinstance(dois, list) else [dois]), *_listed(row.get("identifier"))],
        _listed(row.get("alternate_bibcode")),
        **{name: row.get(name) for name in ("title", "year", "bibstem", "volume", "issue", "page", "pmid", "isbn")},
        pub=row.get("pub") or row.get("journal") or row.get("container-title"),
        pages=row.get("page_range"),
        doctype=text(row.get("doctype")).lower() or "article",
    )


def _from_csl(item: dict[str, Any]) -> RecordValues:
    issued = item.get("issued")
    if isinstance(issued, dict):
        issued = text(issued.get("date-parts") or issued.get("raw") or issued.get("literal"))
    pub = text(item.get("container-title") or item.get("collection-title") or item.get("publisher"))
    doctype = _CSL_DOCTYPES.get(text(item.get("type")).lower(), "misc")
    if doctype == "eprint" and item.get("volume"):
        doctype = "article"
    return cleaned_record(
        item.get("id", item.get("doi")),
        map(_person, _listed(item.get("author") or item.get("editor"))),
        [*map(item.get, ("doi", "number", "url", "archive_location")), extract(text(item.get("note")))[0].arxiv],
        title=item.get("title"),
        year=issued,
        issue=item.get("issue"),
        pmid=item.get("pmid"),
        isbn=item.get("isbn"),
        pub=pub,
        volume=item.get("volume"),
        pages=item.get("page") or item.get("page-first") or item.get("article-number"),
        doctype="eprint" if "arxiv" in pub.lower() else doctype,
    )


def _listed(value: object) -> Iterable[object]:
    if isinstance(value, list):
        return value
    return [value] if isinstance(value, dict) else re.split(";| and ", text(value))


def _person(name: object) -> object:
    if not isinstance(name, dict):
        return name
    family = text(f"{text(name.get('non-dropping-particle'))} {text(name.get('family'))}")
    return f"{family}, {text(name.get('given'))}".rstrip(", ") if family else name.get("literal") or name.get("name")
