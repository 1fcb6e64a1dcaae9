"""The identifiers and numbers that can be picked out of any citation."""

import re
from urllib.parse import unquote

from reference_pipeline.text import identifiers

BIBCODE = re.compile(r"\d{4}[A-Za-z][A-Za-z0-9.&+-]{13}[A-Za-z.:]")
YEAR = re.compile(r"(?<![\w/–-])(?<!\d\.)(1[6-9]\d\d|20\d\d)[a-z]?(?![\w/]|\.\d)")
_BRACKETED_YEAR = re.compile(r"[( ](1[6-9]\d\d|20\d\d)[a-z]?\)")
_NUMBERED = re.compile(r"(?:PMID|ISBN|pmid|isbn)[-: ]*\d|nih\.gov/(?:pubmed/)?\d")
_ARXIV_HINT = re.compile(r"(?i:arxiv)|[a-z]/\d{7}")


def year_in(text: str) -> str:
    """Returns the text's year, or "" if no number or several could be it."""
    years = set(_BRACKETED_YEAR.findall(text) or YEAR.findall(text))
    return years.pop() if len(years) == 1 else ""


def doi_in(text: str) -> str:
    """Returns the first DOI in the text, or ""."""
    return identifiers.doi(text) if "10." in text else ""


def arxiv_in(text: str) -> str:
    """Returns the first id in the text that is marked as arXiv's, or ""."""
    return identifiers.extract(text)[0].arxiv if _ARXIV_HINT.search(text) else ""


def bibcode_in(text: str) -> str:
    """The bibcode that ends a value, such as the address of an ADS record."""
    ending = unquote(text).removesuffix("/abstract")[-19:]
    return ending if BIBCODE.fullmatch(ending) else ""


def is_dated(text: str) -> bool:
    """Whether the text has a year, or an identifier that makes one needless."""
    return bool(
        YEAR.search(text) or doi_in(text) or arxiv_in(text) or BIBCODE.fullmatch(text) or _NUMBERED.search(text)
    )
