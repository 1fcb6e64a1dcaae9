"""Makes a reference of a work whose parts are given one by one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from reference_pipeline.parsing.papers import Citation
from reference_pipeline.reference import Reference
from reference_pipeline.text import identifiers
from reference_pipeline.text.cleaning import plain

_YEAR = re.compile(r"\d{4}")
_FIRST_PAGE = re.compile(r"(?:pp?\.? ?)?([A-Za-z]{0,3}\d[\w.]*)")


@dataclass(frozen=True)
class Work:
    """A cited work as RIS, BibTeX and TEI describe it."""

    people: list[str]  # surname first; "others" stands for the rest
    date: str
    title: str
    journal: str  # or the book or meeting that holds it
    volume: str
    issue: str
    pages: str
    links: list[str]  # texts that may hold its identifiers
    pmid: str
    isbn: str
    is_book: bool
    is_thesis: bool = False
    printed: str = ""

    def citation(self, raw: str) -> Citation | None:
        """Returns the work as a citation, or None if nothing is known of it."""
        fields = self._fields()
        linked, _ = identifiers.extract(plain(" , ".join(self.links)))
        fields |= {"doi": linked.doi, "arxiv": linked.arxiv}
        pmid = identifiers.pmid(self.pmid) or linked.pmid
        # A chapter's ISBN is that of its book.
        isbns = identifiers.isbns(self.isbn) if self.is_book else []
        parts = [plain(self.printed) or composed(fields), linked.bibcode]
        if self.is_thesis:
            parts.append("thesis")
        if linked.arxiv and not self.printed:
            parts.append(f"arXiv:{linked.arxiv}")
        if pmid:
            parts.append(f"PMID {pmid}")
        parts += [f"ISBN {isbn}" for isbn in isbns[:1]]
        text = ", ".join(filter(None, parts))
        return Citation(Reference(text, **fields), raw.strip()) if text else None

    def _fields(self) -> dict[str, str]:
        year = _YEAR.search(self.date)
        # Of a book, "pages" is how many it has.
        page = None if self.is_book or self.is_thesis else _FIRST_PAGE.match(plain(self.pages))
        is_preprint = "arxiv" in f"{self.journal} {self.pages}".lower() or self.volume.startswith("abs/")
        return {
            "authors": plain("; ".join(filter(None, self.people))).replace("; others", " et al."),
            "year": year[0] if year else "",
            "title": plain(self.title),
            "journal": plain(self.journal),
            "volume": "" if is_preprint else plain(self.volume),
            "issue": plain(self.issue),
            "page": page[1] if page and not is_preprint else "",
        }


def composed(fields: Mapping[str, str]) -> str:
    """Returns a reference's fields as one line, for a source that does not print it."""
    opening = f"{fields['authors']} {fields['year']}".strip()
    doi = fields["doi"] and f"doi:{fields['doi']}"
    return ", ".join(filter(None, (opening, *(fields[name] for name in ("title", "journal", "volume", "page")), doi)))
