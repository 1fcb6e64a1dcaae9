"""Reads catalogue files, gzipped or not. The format is told from the content."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import orjson

from iaticloud.errors import Refused
from iaticloud.text.decoding import decode
from reference_pipeline.catalogue import json_records
from reference_pipeline.catalogue.records import text
from reference_pipeline.reference import RecordValues
from reference_pipeline.text.cleaning import unescape

Read = Iterator[tuple[str, RecordValues | Refused]]  # where in the file, and the record or what is wrong with it

FORMATS = "JSON Lines, CSL-JSON, OpenAlex's JSON, BibTeX, RIS, PubMed XML, MEDLINE or CSV"
BLOCK_BYTES = 4 << 20
# How far down a file its first record, or its headings, may begin.
OPENING_LINES = 50
_COMMENTS = ("#", "//", "```")
# Around the records in a reply of ADS's search, Crossref's or OpenAlex's, and in Zotero's export.
_WRAPPERS = ("response", "docs", "message", "items", "results")
_BIBTEX_START = re.compile(r"^\s*@\w+\s*[{(]", re.M)


def records(path: Path) -> Read:
    """Yields each record of the file, or what is wrong with it, with its place in the file."""
    try:
        yield from _by_format(path)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Refused("This gzip file is cut off or damaged, so not all of it was read.") from None


def _by_format(path: Path) -> Read:
    lines = _lines(path)
    number, first = next(((at, line) for at, line in enumerate(lines, 1) if _uncommented(line).strip()), (0, ""))
    opening = first.strip()
    rest = chain("\n" * (number - 1), [first], lines)
    if opening.startswith("{") and opening != "{" and not opening.endswith(("[", ",")):
        for number, line in enumerate(rest, 1):
            if _uncommented(line).strip():
                yield from _json(line, f"line {number}")
    elif opening.startswith(("[", "{")):
        yield from _json("".join(map(_uncommented, rest)), "")
    else:
        head = list(islice(rest, number + OPENING_LINES))
        yield from ((f"line {line}", found) for line, found in _not_json(path, head, chain(head, rest)))


def _not_json(path: Path, head: list[str], lines: Iterator[str]) -> Iterator[tuple[int, RecordValues | Refused]]:
    from reference_pipeline.catalogue import bibtex, pubmed, ris, tables
    from reference_pipeline.text.ris import is_ris

    opening = "".join(head)
    if opening.lstrip().startswith("<") and "<Pubmed" in opening:
        with _opened(path) as file:
            yield from pubmed.from_xml(file)
    elif pubmed.MEDLINE_START.search(opening):
        yield from pubmed.from_medline(lines)
    elif is_ris(opening):
        yield from ris.read(lines)
    elif not _BIBTEX_START.search(opening) and (header := tables.header(head)):
        yield from tables.read(lines, header)
    else:
        yield from bibtex.read("".join(lines))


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


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedIOBase]:
    with path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file


def _lines(path: Path) -> Iterator[str]:
    """In blocks of whole lines, so that a large catalogue is never held at once."""
    with _opened(path) as file:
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
            yield where, json_records.record(item)
        except Refused as problem:
            yield where, problem
