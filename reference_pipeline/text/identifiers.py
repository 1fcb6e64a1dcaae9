"""DOIs, arXiv ids, ASCL ids, bibcodes, PMIDs and ISBNs, as they are printed."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_ARCHIVES = (
    "astro-?ph|hep-(?:th|ph|ex|lat)|gr-qc|nucl-(?:th|ex)|quant-ph|cond-mat|math-ph|physics|math|cs|nlin|q-bio"
    "|chao-dyn|solv-int|patt-sol|adap-org|alg-geom|dg-ga|q-alg|funct-an|comp-gas|chem-ph|atom-ph|plasm-ph|mtrl-th"
)
# A space after the slash, or beside an underscore, is what is left of a line break.
_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}/ ?[^\s\0\"{}]+(?:(?:(?<=_) (?=\d)| (?=_\d))[^\s\0\"{}]+)?")
# What a publisher's address adds to the DOI in it.
_AFTER_DOI = re.compile(
    r"\[|</|[?&]\w+=|#[a-z]|(?:/(?:abstract|full|fulltext(?:\.html)?|meta|e?pdf)|\.pdf)(?=[?#]|\W*$)"
)
_HYPHENS = str.maketrans("‐‑‒–−", "-----", " \xad\u200b")
_NEW_ARXIV = re.compile(
    r"(?:(?<=arxiv\.)|(?<![\d.]))((?:0[7-9]|[1-4]\d)(?:0[1-9]|1[0-2]))\.( ?)(\d{4,5})(?:v\d+)?\b", re.I | re.A
)
_OLD_ARXIV = re.compile(rf"\b({_ARCHIVES})(?:\.[a-z]{{2}})?[/: ] ?(\d\d[01]\d{{4}})(?:v\d+)?\b", re.I | re.A)
# These three are quick, and spare most texts the slower search for a whole identifier.
_SEVEN_DIGITS = re.compile(r"\d{7}")
_DOT_AND_SERIAL = re.compile(r"\.(?<=\d\.) ?\d{4}")
_YEAR_AND_LETTER = re.compile(r"\d[A-Za-z]")
_ASCL = re.compile(r"ascl(?:\.net/|: ?)(\d{4}\.\d{3})\b", re.I)
_BIBCODE = re.compile(r"(?<![\w.])(?:1[5-9]|20)\d\d[A-Za-z][A-Za-z&.\d]{8}[\w.][\w.]{4}[A-Z.](?!\w)")
_ARXIV_BIBCODE = re.compile(r"\d\d(\d\d)(?:arXiv(\d{4})\.?(\d{4,5})|([a-z]+(?:\.[a-z]+)?)\.*(\d{4,5}))[A-Z.]")
_ADDRESS = re.compile(
    r"(?:https?://|www\.)\S+|\bis[bs]n[-: ]*(?:1[03]: ?)?[\dx-]{8,17}|\[[a-z]+(?:-[a-z]+|\.[a-z]+){1,2}\]", re.I
)
_PMID = re.compile(
    r"(?:\bpmid|\bpubmed(?: id)?|pubmed\.ncbi\.nlm\.nih\.gov/|nih\.gov/pubmed/)[:= ]{0,3}([1-9]\d{0,8})\b(?![.-]\d)",
    re.I,
)
_ISBN_DIGITS = r"97[89](?:[-‐‑– ]?\d){10}|\d(?:[-‐‑– ]?\d){8}[-‐‑– ]?[\dxX]"
_ISBN = re.compile(rf"(?<![\d-])(?:{_ISBN_DIGITS})(?!\d)")
# Without its label, only the long form can be told from other numbers.
_PRINTED_ISBN = re.compile(
    rf"(?i:isbn)(?:[- ]?1[03]\b)?[:/ ]{{0,3}}({_ISBN_DIGITS})(?!\d)|(?<![\w/.-])(97[89][\d-]{{10,14}})"
)
_BRACKETS = {")": "(", "]": "[", ">": "<"}


class Identifiers(NamedTuple):
    doi: str = ""
    arxiv: str = ""  # or "ascl:1010.060"
    bibcode: str = ""
    pmid: str = ""
    isbn: str = ""  # of 13 digits


def extract(text: str) -> tuple[Identifiers, str]:
    """The first identifier of each kind, and the text without any of them or web addresses."""
    # A cheap test comes before each pattern, since most references have none of these.
    doi = bibcode = pmid = isbn = ""
    if "%" in text:
        text = unquote(text)
    if "10." in text and (found := _DOI.search(text)):
        doi = _trimmed(found[0].translate(_HYPHENS).lower())
        text = _DOI.sub(" ", text)
    if _YEAR_AND_LETTER.search(text) and (found := _BIBCODE.search(text)):
        bibcode = found[0]
        text = _BIBCODE.sub(" ", text)
    lowered = text.lower()
    if ("pmid" in lowered or "pubmed" in lowered) and (found := _PMID.search(text)):
        pmid = found[1]
        text = _PMID.sub(" ", text)
    if ("isbn" in lowered or "978" in text or "979" in text) and (found := _PRINTED_ISBN.search(text)):
        isbn = _isbn_13(found[1] or found[2])
        text = _PRINTED_ISBN.sub(" ", text)
    arxiv, text = _eprint(text)
    if doi.startswith("10.48550/"):
        doi, arxiv = "", arxiv or arxiv_id(doi)
    if _may_have_address(text, lowered):
        text = _ADDRESS.sub(" ", text)
    return Identifiers(doi, arxiv or arxiv_of_bibcode(bibcode), bibcode, pmid, isbn), text


def _may_have_address(text: str, lowered: str) -> bool:
    return "://" in text or "[" in text or "www." in lowered or "isbn" in lowered or "issn" in lowered


def doi(text: str) -> str:
    """Returns the first DOI in the text, in lower case, or ""."""
    return extract(text)[0].doi


def arxiv_id(text: str) -> str:
    """Returns the first arXiv or ASCL id in the text, or ""."""
    return _eprint(text)[0]


def pmid(value: str) -> str:
    """Returns the PMID in a field that is meant to hold one, as a number, with a label or as an address; or ""."""
    return extract(value)[0].pmid or extract(f"pmid {value}")[0].pmid


def isbns(value: str) -> list[str]:
    """Returns the valid ISBNs in a field that is meant to hold some, each of 13 digits."""
    return list(dict.fromkeys(filter(None, map(_isbn_13, _ISBN.findall(value)))))


def is_bibcode(text: str) -> bool:
    """Returns whether the whole text is a bibcode."""
    return bool(_BIBCODE.fullmatch(text))


def arxiv_of_bibcode(bibcode: str) -> str:
    """Returns the arXiv or ASCL id that a bibcode spells, or ""."""
    if bibcode[4:13] == "ascl.soft":
        return f"ascl:{bibcode[2:4]}{bibcode[13:15]}.{bibcode[15:18]}"
    if not (found := _ARXIV_BIBCODE.fullmatch(bibcode)):
        return ""
    year, month, serial, archive, old_serial = found.groups()
    return f"{month}.{serial}" if month else arxiv_id(f"{archive.replace('.', '-')}/{year}{old_serial:0>5}")


def arxiv_year(arxiv: str) -> int:
    """Returns the year in which an arXiv id was given out, or 0."""
    digits = arxiv.rpartition("/")[2][:2]
    return (1900 if digits > "90" else 2000) + int(digits) if digits.isdigit() else 0


def _isbn_13(printed: str) -> str:
    """The long form of an ISBN, or "" if its check digit is wrong."""
    digits = re.sub(r"[^\dX]", "", printed.upper())
    if len(digits) == 10:
        values = [10 if digit == "X" else int(digit) for digit in digits]
        is_valid = sum(place * value for place, value in enumerate(values, 1)) % 11 == 0
        return _with_check_digit(f"978{digits[:9]}") if is_valid else ""
    return digits if len(digits) == 13 and digits == _with_check_digit(digits[:12]) else ""


def _with_check_digit(digits: str) -> str:
    total = sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))
    return f"{digits}{-total % 10}"


def _eprint(text: str) -> tuple[str, str]:
    found = _NEW_ARXIV.search(text) if _DOT_AND_SERIAL.search(text) else None
    # Unless arXiv is named, "2011. 1234" is a year and a page.
    if found and (not found[2] or "arxiv" in text[max(found.start() - 20, 0) : found.start()].lower()):
        # Serial numbers have had five digits since 2015; a zero is often added to older ones, or left out.
        eprint = f"{found[1]}.{int(found[3]):0{5 if found[1] >= '1501' else 4}}"
    elif _SEVEN_DIGITS.search(text) and (found := _OLD_ARXIV.search(text)):
        eprint = f"{found[1].lower().replace('astroph', 'astro-ph')}/{found[2]}"
    elif "ascl" in text.lower() and (found := _ASCL.search(text)):
        eprint = f"ascl:{found[1]}"
    else:
        return "", text
    return eprint, f"{text[: found.start()]} {text[found.end() :]}"


def _trimmed(doi: str) -> str:
    """Without the punctuation of the sentence around it. Brackets may be a DOI's own."""
    doi = _AFTER_DOI.split(doi[:300], 1)[0]
    while doi[-1] in ".,;:'" or (doi[-1] in _BRACKETS and doi.count(doi[-1]) > doi.count(_BRACKETS[doi[-1]])):
        doi = doi[:-1]
    return doi
