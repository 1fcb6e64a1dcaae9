"""Reference lists that a reference manager exported: RIS and BibTeX."""

import re
from typing import TYPE_CHECKING

from reference_pipeline.parsing import marked_up
from reference_pipeline.parsing.papers import Citation, Paper
from reference_pipeline.reference import Reference
from reference_pipeline.text import latex, ris
from reference_pipeline.text.cleaning import plain, surname_first

if TYPE_CHECKING:
    from reference_pipeline.text.bibtex import BibtexEntry

_BIBTEX_START = re.compile(r"^[ \t]*+@[A-Za-z]+[ \t]*+[{(]\s*+[^\s,=]*+\s*+[,=]", re.M)
_BIBTEX_MARKUP = re.compile(r"@\w+\s*[{(][^,]*,|\b\w+\s*=")


def is_bibtex(text: str) -> bool:
    """Returns whether a line opens a BibTeX entry."""
    return "@" in text and bool(_BIBTEX_START.search(text))


def ris_papers(text: str) -> list[Paper]:
    """Returns the file's entries as the list of one paper."""
    return [Paper("", list(filter(None, map(_from_ris, ris.entries(text.split("\n"))))))]


def bibtex_papers(text: str) -> list[Paper]:
    """Returns the file's entries as the list of one paper. One that is broken is kept as plain text."""
    from reference_pipeline.text import bibtex

    return [Paper("", list(filter(None, map(_from_bibtex, bibtex.entries(text)))))]


def _from_ris(entry: ris.RisEntry) -> Citation | None:
    work = marked_up.Work(
        people=[surname_first(name) for name in entry.people()],
        date=entry.first("PY", "Y1", "DA"),
        title=entry.title(),
        journal=entry.journal(),
        volume=entry.first("VL"),
        issue=entry.first("IS"),
        pages=entry.first("SP", "C7"),
        links=[entry.first("DO"), *entry.get("UR", ()), entry.first("M3")],
        pmid=entry.pmid(),
        isbn=entry.first("SN"),
        is_book=entry.kind in ris.BOOKS,
        is_thesis=entry.kind == "THES",
    )
    return work.citation("\n".join(f"{tag}  - {value}" for tag, values in entry.items() for value in values))


def _from_bibtex(entry: "BibtexEntry") -> Citation | None:
    if not entry.kind:
        text = plain(latex.as_text(_BIBTEX_MARKUP.sub(" ", entry.raw)))
        return Citation(Reference(text), entry.raw) if text else None
    is_book = entry.kind in ("book", "proceedings")
    work = marked_up.Work(
        people=entry.people(),
        date=entry.first("year", "date"),
        title=entry.first("title"),
        journal="" if is_book else entry.first("journal", "journaltitle", "booktitle"),
        volume=entry.first("volume"),
        issue=entry.first("number", "issue"),
        pages=entry.first("articleno", "pages", "eid"),
        links=[*entry.links(), entry.bibcode()],
        pmid=entry.first("pmid"),
        isbn=entry.first("isbn"),
        is_book=is_book,
        is_thesis=entry.kind.endswith("thesis"),
        printed="" if entry.first("title", "journal", "booktitle") else entry.first("note", "howpublished"),
    )
    return work.citation(entry.raw)
