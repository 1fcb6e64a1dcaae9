"""Fills in what a citation takes from the one before it: a dash for the authors, `ibid.` for the journal."""

import re
from dataclasses import replace

from reference_pipeline.parsing.marks import YEAR
from reference_pipeline.parsing.papers import Citation
from reference_pipeline.reference import Reference

# A lone hyphen before a word is a bullet.
DITTO = re.compile(
    r"(?:[-_–—―─]{2,}(?: [-_–—]+)*|[—―_]|[-–](?=[.,]? ?\(?\d{4})|"
    r"(?:[Ii]dem\b|Eadem\b|(?:I[dD]|Ead)\.(?=, \D{9})))[.,:]?\s*"
)
_INITIALS = r"(?:[A-ZÀ-Þ][a-z]?\.[ -]{0,2}){1,4}"
_SURNAME = r"(?:[a-z]{2,3} ){0,2}[^\W\d][\w'’-]+"
_NAME = rf"(?:{_INITIALS}{_SURNAME}|{_SURNAME},? (?:{_INITIALS}|[A-Z]{{1,3}}\b))"
_AFTER_NAME = r"(?= ?(?:[,:(\d]|(?<=\w{5})\. [A-Z]\w+ [a-z]|and |& |et al))"
_NAMES = re.compile(rf"{_NAME}(?:,? ?(?:and |& )?{_NAME}{_AFTER_NAME})*(?:,? ?et al\.?)?")
_MORE_NAMES = re.compile(rf"and |& |{_NAME}")
# A book in a footnote, up to its year: "Ada Ek, Paper Galleys (New York: Toy Press, ".
_BOOK_IN_FOOTNOTE = re.compile(r"(?P<names>[^,()]+(?:, (?:[A-Z]\.[ -]?)+)?,) [^()]+ \([A-Z][^()]+, ")
LONGEST_AUTHORS = 1000
_IBID = re.compile(r"ibid(?:em)?\.?", re.I)


def with_dittos_filled(citations: list[Citation]) -> list[Citation]:
    """Returns the citations with each dash or `ibid.` replaced by what it stands for."""
    filled: list[Citation] = []
    before = spelt_out = Reference("")
    for citation in citations:
        reference = citation.reference
        if dash := DITTO.match(reference.text):
            rest = reference.text[dash.end() :]
            # In a run of "---, and B" and "---, and C", each dash stands for the same authors.
            reference = _with_authors(reference, rest, spelt_out if _MORE_NAMES.match(rest) else before)
        else:
            spelt_out = reference
        if before.journal and _IBID.fullmatch(reference.journal):
            text = reference.text.replace(reference.journal, before.journal, 1)
            reference = replace(reference, text=text, journal=before.journal)
        elif before.journal and not reference.journal and _is_only_a_place(reference):
            reference = replace(reference, text=f"{before.journal} {reference.text}", journal=before.journal)
        filled.append(citation if reference is citation.reference else replace(citation, reference=reference))
        before = reference
    return filled


def _with_authors(reference: Reference, rest: str, model: Reference) -> Reference:
    if not (authors := (model.authors or opening_authors(model.text))[:LONGEST_AUTHORS]):
        return reference
    others = DITTO.sub("", reference.authors, count=1).strip(" ,")
    names = ", ".join(filter(None, (authors, others))) if model.authors else ""
    return replace(reference, text=f"{authors} {rest}", authors=names)


def _is_only_a_place(reference: Reference) -> bool:
    """The second work in "Phys. Rev. D 3, 4 (1971); 5, 60 (1972)"."""
    return bool(reference.volume and reference.page) and not re.search(r"[^\W\d]{2}", reference.text)


def opening_authors(text: str) -> str:
    """Returns all that precedes the year, in an author-year style; otherwise the names that open the text."""
    year = YEAR.search(text)
    if year and (book := _BOOK_IN_FOOTNOTE.fullmatch(text[: year.start()])):
        return book["names"]
    if year and year.end() < len(text) - 3 and not re.search(r'[\d"“]', text[: year.start()]):
        return text[: year.start()].rstrip(" (:")
    names = _NAMES.match(text)
    return names[0].rstrip() + "," if names else ""
