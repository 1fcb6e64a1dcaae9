"""One record of the catalogue, whichever format it came in."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from iaticloud.errors import Refused
from reference_pipeline.resolving import identifiers

LONGEST_ID = 200
_YEAR = re.compile(r"\b(?:1[4-9]|20)\d\d")
_DASHES = re.compile(r"\s*[-‐‑‒–—−]+\s*")


class Entry(NamedTuple):
    """A record's values, in the order of the `Record` table's columns."""

    bibcode: str
    authors: str = ""
    title: str = ""
    year: int | None = None
    pub: str = ""
    bibstem: str = ""
    volume: str = ""
    page: str = ""
    last_page: str = ""
    doi: str = ""
    arxiv: str = ""
    doctype: str = ""
    alternates: str = ""


def entry(bibcode: object, authors: Iterable[object], alternates: Iterable[object] = (), **given: object) -> Entry:
    """Cleans values as files hold them. `pages` is a range, and `eprint` any text with an arXiv id in it."""
    values = {name: text(value) for name, value in given.items()}
    code = text(bibcode)
    if not 0 < len(code) <= LONGEST_ID:
        raise Refused(f"A record needs a bibcode or an id, of at most {LONGEST_ID} characters.")
    from_ads = identifiers.is_bibcode(code)
    year = _YEAR.search(values.pop("year", "") or (code if from_ads else ""))
    page, pages, doi = (values.pop(name, "") for name in ("page", "pages", "doi"))
    arxiv = identifiers.arxiv_id(values.pop("eprint", "")) or identifiers.extract(doi)[0].arxiv
    if (page or pages)[:1].isalpha() and (eprint := identifiers.arxiv_id(page or pages)):
        arxiv, page, pages = arxiv or eprint, "", ""
    last = [*_DASHES.split(pages or page), ""][1].strip("+")
    page = _DASHES.split(page or pages)[0].strip("+")
    if last.isdigit() and page.isdigit() and len(last) < len(page):
        last = page[: -len(last)] + last
    return Entry(
        bibcode=code,
        authors="\n".join(filter(None, map(text, authors))),
        year=int(year[0]) if year else None,
        bibstem=values.pop("bibstem", "") or (code[4:9].rstrip(".") if from_ads else ""),
        page=page,
        last_page=last,
        doi=identifiers.doi(doi),
        arxiv=arxiv,
        alternates="\n".join(filter(None, map(text, alternates))),
        **values,
    )


def text(value: object) -> str:
    """ADS's own exports wrap single values in lists."""
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else " ".join(str(value).replace("\0", " ").split())
