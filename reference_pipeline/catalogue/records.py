"""Cleans one record of the catalogue, whichever format it came in."""

import hashlib
import re
from collections.abc import Iterable

from iaticloud.errors import Refused
from reference_pipeline.reference import RecordValues
from reference_pipeline.text import identifiers
from reference_pipeline.text.cleaning import surname_first

LONGEST_ID = 200
_YEAR = re.compile(r"\b(?:1[4-9]|20)\d\d")
_DASHES = re.compile(r"\s*[-‐‑‒–—−]+\s*")

# "12(3)" and "47-48" are cited as 12 and 47; "pp. 12" as 12; and ACM's "17:1" is the first page of article 17.
_AROUND_VOLUME = re.compile(r"(?i)^vol(?:ume|\.)? ?|(?<=\d)(?: ?\(.*|, .*| ?[-–/]+ ?\d{1,4}$)")
_ISSUE_IN_VOLUME = re.compile(r"\d ?\((\d{1,3})\)")
_AROUND_PAGE = re.compile(r"^pp?\.? ?(?<=[. ])|(?<=\d):\d.*")


def cleaned_record(
    bibcode: object,
    authors: Iterable[object],
    links: Iterable[object],
    alternates: Iterable[object] = (),
    **given: object,
) -> RecordValues:
    """Cleans values as files hold them. `pages` is a range, and `links` are texts that may hold its identifiers."""
    isbn = given.pop("isbn", None)  # one, several in a text, or a list
    isbns = identifiers.isbns(str(isbn)) if isbn else []
    values = {name: text(value) for name, value in given.items()}
    code = text(bibcode)
    if not 0 < len(code) <= LONGEST_ID:
        raise Refused(f"A record needs a bibcode or an id, of at most {LONGEST_ID} characters.")
    ads_code = code if identifiers.is_bibcode(code) else ""
    year = _YEAR.search(values.pop("year", "") or ads_code)
    page, last_page, arxiv_as_page = _pages(values.pop("page", ""), values.pop("pages", ""))
    volume = values.pop("volume", "")
    doi, arxiv, linked_pmid = _first_identifiers(links)
    pmid = values.pop("pmid", "")
    if volume.startswith("abs/"):  # as DBLP lists preprints
        arxiv, volume, values["doctype"] = arxiv or identifiers.arxiv_id(volume), "", "eprint"
    return RecordValues(
        bibcode=code,
        authors="\n".join(surname_first(name) for name in map(text, authors) if name),
        year=int(year[0]) if year else None,
        bibstem=values.pop("bibstem", "") or ads_code[4:9].rstrip("."),
        volume=_AROUND_VOLUME.sub("", volume),
        issue=values.pop("issue", "") or "".join(_ISSUE_IN_VOLUME.findall(volume)[:1]),
        page=page,
        last_page=last_page,
        doi=doi,
        arxiv=arxiv or arxiv_as_page,
        alternates="\n".join(filter(None, map(text, alternates))),
        pmid=identifiers.pmid(pmid) if pmid else linked_pmid,
        isbn="\n".join(isbns),
        **values,
    )


def record_with_any_id(
    given_id: str, authors: Iterable[object], links: Iterable[object], **given: object
) -> RecordValues:
    """Like `cleaned_record`, for formats that need no id. The DOI stands in, or the PMID, or a digest of the work."""
    record = cleaned_record(given_id or "unnamed", authors, links, (), **given)
    if given_id:
        return record
    if record.doi or record.pmid:
        return record._replace(bibcode=record.doi[:LONGEST_ID] or f"PMID:{record.pmid}")
    if not (record.title or (record.authors and record.year)):
        raise Refused("A record needs an id, a DOI, a PMID, a title, or authors and a year.")
    work = (record.authors, record.title, record.year, record.pub, record.volume, record.page)
    return record._replace(bibcode=f"work:{hashlib.sha256(repr(work).encode()).hexdigest()[:16]}")


def _first_identifiers(links: Iterable[object]) -> tuple[str, str, str]:
    doi = arxiv = pmid = ""
    for link in filter(None, links):
        found, _ = identifiers.extract(text(link))
        doi, arxiv, pmid = doi or found.doi, arxiv or found.arxiv, pmid or found.pmid
    return doi, arxiv, pmid


def _pages(page: str, pages: str) -> tuple[str, str, str]:
    """The first page, the last page, and the arXiv id that stands in their place in a preprint's record."""
    page, pages = _AROUND_PAGE.sub("", page), _AROUND_PAGE.sub("", pages)
    opening, closing = page or pages, pages or page
    if opening[:1].isalpha() and (eprint := identifiers.arxiv_id(opening)):
        return "", "", eprint
    return *_page_range(opening, closing), ""


def _page_range(opening: str, closing: str) -> tuple[str, str]:
    """The first page of one range and the last of another, in full: 1234-56 ends at 1256."""
    first, last = _DASHES.split(opening)[0].strip("+"), [*_DASHES.split(closing), ""][1].strip("+")
    if last.isdigit() and first.isdigit() and len(last) < len(first):
        last = first[: -len(last)] + last
    return first, last


def text(value: object) -> str:
    """Returns a JSON value as one line of text. Of a list it takes the first, as ADS wraps single values in lists."""
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else " ".join(str(value).replace("\0", " ").split())
