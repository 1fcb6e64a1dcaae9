"""JSON objects as catalogue records: plain rows, CSL items and OpenAlex works."""

import re
from collections.abc import Iterable
from typing import Any

from iaticloud.errors import Refused
from reference_pipeline.catalogue.records import cleaned_record, text
from reference_pipeline.reference import RecordValues
from reference_pipeline.text.cleaning import plain
from reference_pipeline.text.identifiers import extract, is_bibcode

# CSL's types, with Crossref's names for them.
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
_OPENALEX_DOCTYPES = {
    **_CSL_DOCTYPES,
    **dict.fromkeys(["", "article", "review", "letter", "editorial", "erratum", "retraction"], "article"),
    "conference-paper": "inproceedings",
    "preprint": "eprint",
}
_OPENALEX_FIELDS = {"authorships", "publication_year", "primary_location", "host_venue", "biblio"}
_READ_FIELDS = set(
    """id bibcode type doctype title author authors editor year issued pub journal container-title collection-title
    publisher bibstem volume issue page page_range page-first article-number number doi arxiv pmid isbn url identifier
    alternate_bibcode archive_location note""".split()
)
# Names under which other formats hold what a record is matched by.
_PEOPLE_FIELD = re.compile(r"authors?$|author_?(?:list|names?|string)|creator|writer")
_YEAR_FIELD = re.compile(r"year|^date$|pub\w*date|date\w*pub|^published")


def record(item: object) -> RecordValues:
    """Returns the object as a record. Raises `Refused` if it has a shape that is not known."""
    if not isinstance(item, dict):
        raise Refused("A record must be a JSON object.")
    item = {name.lower(): value for name, value in item.items()}
    if "bibcode" not in item and item.keys() & _OPENALEX_FIELDS:
        return _from_openalex(item)
    is_row = "bibcode" in item or ("issued" not in item and item.keys() & {"year", "pub", "journal"})
    found = _from_row(item) if is_row else _from_csl(item)
    if unread := _lost_fields(item, found):
        raise Refused(
            f"This record is not a plain row, CSL-JSON or an OpenAlex work: {', '.join(unread[:5])} cannot be read."
        )
    return found


def _lost_fields(item: dict[str, Any], found: RecordValues) -> list[str]:
    """The fields that seem to hold what the record came out without."""
    lost = [name for name in ("title", "journal", "pub") if isinstance(item.get(name), dict)]
    if (found.authors and found.year) or is_bibcode(found.bibcode):
        return lost
    filled = [name for name, value in item.items() if value]
    unknown = [name for name in filled if name not in _READ_FIELDS]
    if not found.authors:
        lost += filter(_PEOPLE_FIELD.match, filled)
    if not found.year:
        lost += filter(_YEAR_FIELD.search, unknown)
    is_bare = not (found.authors or found.year or found.doi or found.arxiv or found.pmid or found.isbn)
    if is_bare and not (found.title and "type" in item):
        lost += unknown
    return list(dict.fromkeys(lost))


def _from_openalex(work: dict[str, Any]) -> RecordValues:
    location, place = _object(work.get("primary_location")), _object(work.get("biblio"))
    venue = _object(location.get("source") or work.get("host_venue"))
    doctype = _OPENALEX_DOCTYPES.get(text(work.get("type")).lower(), "misc")
    if doctype == "article" and (
        venue.get("type") == "conference" or work.get("type_crossref") == "proceedings-article"
    ):
        doctype = "inproceedings"
    identifiers = _object(work.get("ids"))
    copies = [_object(each).get("landing_page_url") for each in [location, *_listed(work.get("locations"))]]
    return cleaned_record(
        work.get("id"),
        map(_openalex_author, _listed(work.get("authorships"))),
        [work.get("doi"), identifiers.get("doi"), *(copy for copy in copies if "arxiv.org" in text(copy))],
        title=plain(text(work.get("title") or work.get("display_name"))),
        year=work.get("publication_year") or work.get("publication_date"),
        pub=venue.get("display_name") or location.get("raw_source_name"),
        volume=place.get("volume"),
        issue=place.get("issue"),
        pages=f"{text(place.get('first_page'))}-{text(place.get('last_page'))}".strip("-"),
        pmid=identifiers.get("pmid"),
        doctype=doctype,
    )


def _openalex_author(authorship: object) -> object:
    """The name as the paper prints it, if that marks the surname. OpenAlex's own spelling never does."""
    printed = text(_object(authorship).get("raw_author_name"))
    if printed.count(",") == 1:
        return printed
    return _object(_object(authorship).get("author")).get("display_name") or printed


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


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
