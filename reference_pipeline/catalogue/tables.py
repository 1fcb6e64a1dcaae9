"""The rows of a CSV file as catalogue records, under the headings of our own fields or of common exports."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from iaticloud.errors import Refused
from reference_pipeline.catalogue.records import record_with_any_id
from reference_pipeline.reference import RecordValues

# Each field's headings, the preferred first, in lower case and with letters only.
_HEADINGS = {
    "id": "bibcode id key eid utuniquewosid",
    "authors": "author authors authornames creators",
    "title": "title articletitle documenttitle",
    "year": "year publicationyear pubyear date publicationdate",
    "pub": "pub journal journaltitle publicationtitle sourcetitle journalbook publication venue booktitle",
    "bibstem": "bibstem",
    "volume": "volume vol",
    "issue": "issue number",
    "page": "page firstpage startpage pagestart artno articlenumber",
    "last_page": "lastpage endpage pageend",
    "pages": "pagerange pages",
    "citation": "citation",
    "doi": "doi",
    "arxiv": "arxiv arxivid",
    "url": "url link",
    "pmid": "pmid pubmedid",
    "isbn": "isbn",
    "doctype": "doctype itemtype documenttype type",
}
_DOCTYPES = {
    **dict.fromkeys(["", "journalarticle", "articlejournal", "review", "letter"], "article"),
    **dict.fromkeys(["booksection", "bookchapter", "chapter"], "inbook"),
    **dict.fromkeys(["conferencepaper", "proceedingspaper"], "inproceedings"),
    "thesis": "phdthesis",
    "report": "techreport",
    "preprint": "eprint",
}
# PubMed's export has these only in its column "Citation": "Nature. 2011 May 5;12(3):101-18."
_PLACE_IN_CITATION = re.compile(r";(?P<volume>\w+)(?:\((?P<issue>[^()]*)\))?:(?P<pages>[\w-]+)")
_INITIALS = re.compile(r"(?:[A-Z]\.?[ -]?){1,4}")
# Exports keep abstracts and whole reference lists in one cell.
csv.field_size_limit(max(csv.field_size_limit(), 16 << 20))


class Header(NamedTuple):
    line: int
    delimiter: str
    width: int
    columns: dict[str, list[int]]  # for each field, the preferred first


def header(lines: Sequence[str]) -> Header | None:
    """Returns the first of the lines that names a table's columns, if any does."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            names = [_letters(cell) for cell in next(csv.reader([line[:10_000]], delimiter=delimiter), [])]
            columns = {
                field: [names.index(name) for name in headings.split() if name in names]
                for field, headings in _HEADINGS.items()
            }
            known = {field for field, places in columns.items() if places}
            if len(known) > 1 and known & {"title", "authors", "doi"}:
                return Header(number, delimiter, len(names), columns)
    return None


def read(lines: Iterable[str], head: Header) -> Iterator[tuple[int, RecordValues | Refused]]:
    """Yields each row's line and its record, or what is wrong with it. Raises `Refused` at broken quoting."""
    # Where tabs separate the cells, a title may open with a quotation mark that quotes nothing.
    is_strict = head.delimiter != "\t"
    rows = csv.reader(islice(lines, head.line, None), delimiter=head.delimiter, skipinitialspace=True, strict=is_strict)
    try:
        for row in rows:
            if "".join(row).strip() in ("", "```"):
                continue
            try:
                yield head.line + rows.line_num, _record(row, head)
            except Refused as problem:
                yield head.line + rows.line_num, problem
    except csv.Error as error:
        raise Refused(f"Line {head.line + rows.line_num} is cut off or wrongly quoted: {error}.") from None


def _record(row: list[str], head: Header) -> RecordValues:
    if "".join(row[head.width :]).strip():
        raise Refused("This row has more cells than there are headings. Put quotes around cells that hold a separator.")
    row = [cell.strip() for cell in row] + [""] * (head.width - len(row))
    cells = {field: next((row[at] for at in places if row[at]), "") for field, places in head.columns.items()}
    if not any(cells[field] for field in ("title", "authors", "year", "doi", "arxiv", "pmid", "isbn")):
        raise Refused("This row has no title, authors, year or identifier.")
    # A data frame writes 12 as 12.0 in a column that has gaps.
    cells |= {field: cells[field].removesuffix(".0") for field in ("volume", "issue", "page", "last_page", "pmid")}
    if place := _PLACE_IN_CITATION.search(cells["citation"]):
        cells |= {field: cells[field] or value for field, value in place.groupdict("").items()}
    doctype = _letters(cells["doctype"])
    return record_with_any_id(
        cells["id"],
        _people(cells["authors"]),
        [cells["arxiv"], cells["doi"], cells["url"]],
        **{field: cells[field] for field in ("title", "year", "pub", "bibstem", "volume", "issue", "pmid", "isbn")},
        pages=cells["pages"] or f"{cells['page']}-{cells['last_page']}".strip("-"),
        doctype=_DOCTYPES.get(doctype, doctype),
    )


def _people(cell: str) -> list[str]:
    """Splits a list of names. A comma separates people too, unless it stands between a surname and given names."""
    if ";" in cell or "|" in cell:
        return re.split("[;|]", cell)
    return [name for group in re.split(",? (?:and|&) ", cell) for name in _between_commas(group)]


def _between_commas(names: str) -> list[str]:
    parts = [part.strip() for part in names.split(",") if part.strip()]
    if all(" " in part and part[0].isupper() for part in parts) and not any(map(_INITIALS.fullmatch, parts)):
        return parts  # "Ann Ek, Bo Li" or "Ek A, Li B"
    if len(parts) % 2 or _INITIALS.fullmatch("".join(parts[:1]).rpartition(" ")[2]):
        return parts
    return [f"{surname}, {given}" for surname, given in zip(parts[::2], parts[1::2], strict=True)]


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())
