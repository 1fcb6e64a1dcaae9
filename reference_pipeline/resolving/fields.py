"""A citation's likeliest fields, as printed, for clients that want the parse itself."""

import re

from reference_pipeline.resolving.citation import Citation, Figure, read
from reference_pipeline.resolving.matching import LONGEST_REFERENCE

_QUOTED = re.compile(r"(?:\"|``)(.{8,500}?)(?:\"|'')")
# A full stop ends a title where it follows a long or lower-case word; in "Phys. Rev. Lett." it does not.
_SENTENCE_END = re.compile(r"(?:(?<=\b[a-z]\w)|(?<=\w{3}))[.?!,]\s+")
_TRAILER = re.compile(r"(?i)(?:[\s,;:(\[]|\b(?:vol|volume|pp?|page|no|doi|arxiv)\b\.?)+$")
_EDGES = " ,;:()[]"
LONGEST_PART = 1000


def split(text: str) -> dict[str, str]:
    """Returns the citation's fields by name; none if the text has no identifier, year or page."""
    if len(text) > LONGEST_REFERENCE:
        return {}
    citation = read(text)
    if not (any(citation.identifiers) or citation.year or citation.page):
        return {}
    title, journal = _title_and_journal(citation)
    fields = {
        "authors": citation.text[: citation.authors.end].strip(_EDGES),
        "year": str(citation.year or ""),
        "title": title,
        "journal": journal,
        "volume": _printed(citation, citation.volume),
        "issue": _printed(citation, next((each for each in citation.figures if each.role == "issue"), None)),
        "page": _printed(citation, citation.page),
        **citation.identifiers._asdict(),
    }
    return {name: value for name, value in fields.items() if value}


def _printed(citation: Citation, figure: Figure | None) -> str:
    return citation.tokens[figure.at].removeprefix("pp").removeprefix("p").upper() if figure else ""


def _title_and_journal(citation: Citation) -> tuple[str, str]:
    body = citation.text[citation.authors.end :][:LONGEST_PART]
    if first := citation.volume or citation.page:
        token = citation.tokens[first.at]
        places = list(re.finditer(rf"(?i)(?<![^\W_]){re.escape(token)}(?![^\W_])", body))
        if earlier := places[citation.tokens[: first.at].count(token) :]:
            body = body[: earlier[0].start()]
    body = re.sub(rf"^\W*{citation.year}[a-z]?\b[).:]*|\(?\b{citation.year}[a-z]?\W*$", "", body)
    body = _TRAILER.sub("", body).lstrip(_EDGES + ".")
    if quoted := _QUOTED.search(body):
        return quoted[1].strip(_EDGES + "."), body[quoted.end() :].lstrip(_EDGES + ".")
    if not first:
        title = _SENTENCE_END.split(body)[0].rstrip(".")
        return ("", body) if citation.preprint and "rint" in title else (title, "")
    for end in _SENTENCE_END.finditer(body):
        title, journal = body[: end.start()], body[end.end() :]
        if (
            " " in title
            and not _is_abbreviated(body[: end.end()])
            and (_is_abbreviated(journal) or not _SENTENCE_END.search(journal))
        ):
            return title, journal
    return "", body


def _is_abbreviated(text: str) -> bool:
    return all(word[0].isupper() and (word.endswith(".") or len(word) < 7) for word in text.split())
