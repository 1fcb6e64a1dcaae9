"""Reads a reference into authors, year, identifiers, words and numbers.

It does not decide which words are the title, or which numbers the volume and page: each record is tried against them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from reference_pipeline.reference import Reference
from reference_pipeline.resolving import authors
from reference_pipeline.text import identifiers
from reference_pipeline.text.cleaning import without_lead_in
from reference_pipeline.text.normalising import STOP_WORDS, number, plain, spaced

_LABEL = re.compile(r"\s*(?:\[[^\]]{0,80}\]|\(\d{1,4}\)|\d{1,3}[.)]?(?=\s+\D)|[-_*•]+)?[\s.,;]*")
_DITTO = re.compile(r"\s*[-_]+\s*[.,:]")
_CATEGORY = re.compile(r"\bastro-ph\b|\be-prints?\b")
_TOKEN = re.compile(r"(?<![\W_])([\W_]*+)(\d{1,3}\.\d\d(?![\w:.-]\d|\w)|[^\W_]+)")
_YEAR = re.compile(r"c?(1[6-9]\d\d|20\d\d)[a-z]?")
_EARLY_YEAR = re.compile(r"14[5-9]\d|15\d\d")
_YEAR_FIRST = re.compile(r"\(?(1[5-9]\d\d|20\d\d)[a-z]?\)?[.,:]? (?:- )?(?=[^\W\d])")
# A name that a line broke: "Como- letti", "Danovaro- Holliday".
_BROKEN_NAME = re.compile(r"\b([A-Z][a-z]+)(?:- (?!and\b|or\b|to\b)(?=[a-z]{2})|(-) (?=[A-Z][a-z]))")
_NUMBER = re.compile(r"[a-z]{0,2}\d[\d.]{0,9}(?:[a-z]{1,2}\d{0,4})?")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_MISREAD = re.compile(r"(?=.*\d)(?:[io][\dilo]{1,3}|\d[\dilo]{0,2}[ilo]\d{1,2}|\d{1,3}[io])")
_DIGITS = str.maketrans("ilo", "110")
_PUNCTUATION = re.compile(r"[.,:;?!\"()\[\]]|''|``| - |--")
# "101(A5), 10,345" and "10,345-10,360", as geophysical journals print long page numbers. "ApJ, 12,345" is two numbers.
_THOUSANDS = re.compile(r",\d{3}\b")
_LONG_PAGE = re.compile(
    r"(\b\d{1,3}(?: ?\(\w{1,4}\))?[,:] \d\d?|\b\d\d?(?=,\d{3}-+\d\d?,\d{3}\b)|(?<=\d{3})-+\d\d?),(?=\d{3}\b)"
)
_THESIS = re.compile(r"\b(?:ph\.? ?d\b|d\.? ?phil\b|thesis|dissertation|these de|doctoral|phdt\b)")
_THESIS_HINT = re.compile("ph[. d]|phil|thes[ie]|dissert|doctoral")  # found many times faster
_PREPRINT = re.compile(r"arxiv|e(?<!\we)-?prints?\b|preprint|astro-ph")
_FORTHCOMING = re.compile(r"in press|submitted|accepted|to appear|forthcoming")

_MARKERS = {
    **dict.fromkeys("vol volume vols bd".split(), "volume"),
    **dict.fromkeys("p pp page pages id eid article art".split(), "page"),
    **dict.fromkeys("no nr number issue".split(), "issue"),
}
_MONTHS = frozenset(
    "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august september "
    "october november december".split()
)
# Words that say nothing of which journal or title is meant.
FILLERS = _MONTHS.union(
    _MARKERS,
    "doi url arxiv eprint eprints preprint press submitted accepted appear online available "
    "ed eds edited editor editors edition edn al phd thesis dissertation".split(),
)
MOST_FIGURES = 12
LONGEST_JOURNAL = 10


class Figure(NamedTuple):
    """A number that may be a volume or a page."""

    digits: str
    letters: str
    role: str  # "volume", "page" or "issue" where the citation says so
    at: int  # its index among the tokens


@dataclass(slots=True)
class Citation:
    authors: authors.Authors
    identifiers: identifiers.Identifiers
    year: int = 0
    year_at: int = -1  # its index among the tokens, if it is one of them
    tokens: list[str] = field(default_factory=list)  # what follows the authors, without stop words
    breaks: set[int] = field(default_factory=set)  # the tokens that follow punctuation, and the end
    figures: list[Figure] = field(default_factory=list)
    venue: list[int] = field(default_factory=list)  # the words before the volume, which end with the journal
    volume: Figure | None = None  # the likeliest volume and page
    page: Figure | None = None
    thesis: bool = False
    preprint: bool = False
    forthcoming: bool = False
    text: str = ""  # plain, without identifiers

    @property
    def lead(self) -> str:
        """The key of the first author, or else of the collaboration."""
        return self.authors.people[0].key if self.authors.people else self.authors.group


def readings(reference: Reference) -> Iterator[Citation]:
    """Yields the ways to read a reference, likeliest first: by its marked-up fields, then by its text."""
    found, text = identifiers.extract(reference.text.replace("\\_", "_"))
    if reference.doi or reference.arxiv:
        doi, arxiv = identifiers.doi(reference.doi), identifiers.arxiv_id(reference.arxiv)
        if not doi and not arxiv:
            arxiv = identifiers.arxiv_id(reference.doi)
        found = found._replace(doi=doi or found.doi, arxiv=arxiv or found.arxiv)
    from_text = _read_text(text, found)
    likeliest = next(from_text)
    if not reference.text or reference.volume or reference.page or reference.title or reference.journal:
        yield _read_fields(reference, likeliest)
    if reference.text:
        yield likeliest
        yield from from_text


def _read_fields(reference: Reference, printed: Citation) -> Citation:
    """What the publisher did not mark up is taken from the reading of the printed text."""
    parts = [reference.title, reference.journal]
    place = {
        "vol": reference.volume,
        "no": reference.volume and reference.page and reference.issue,
        "p": reference.page,
    }
    parts += [f"{marker} {value}" for marker, value in place.items() if value]
    names = authors.read(plain(reference.authors))[0] if reference.authors else printed.authors
    if len(names.people) == 1 and not names.more:
        names = names._replace(more=None)  # many publishers mark up the first author only
    citation = Citation(names, printed.identifiers, text=plain(reference.authors or reference.text))
    year = _YEAR.search(reference.year)
    _read_body(citation, plain(", ".join(parts)), int(year[1]) if year else printed.year)
    citation.thesis = citation.thesis or printed.thesis
    citation.preprint = citation.preprint or printed.preprint
    return citation


def read(text: str) -> Citation:
    """Returns the likeliest reading of a text."""
    return next(readings(Reference(text)))


def _read_text(text: str, found: identifiers.Identifiers) -> Iterator[Citation]:
    """A citation for each way to read the authors, likeliest first."""
    text = plain(text)
    if "- " in text:
        text = _BROKEN_NAME.sub(r"\1\2", text)
    ditto = _DITTO.match(text)
    text = without_lead_in(_LABEL.sub("", text, count=1))  # it always matches at the start, if only nothing
    yield from _by_authors(text, found, [authors.Authors()] if ditto else authors.read(text))
    if year := _YEAR_FIRST.match(text):
        rest = text[year.end() :]
        yield from _by_authors(rest, found, authors.read(rest), int(year[1]))


def _by_authors(
    text: str, found: identifiers.Identifiers, lists: list[authors.Authors], year: int | None = None
) -> Iterator[Citation]:
    if len(lists[0].people) == 1 and not lists[0].more:
        lists.append(authors.Authors())  # "Phys. Rev. D 12, 345" opens like a name
    for names in lists:
        citation = Citation(names, found, text=text)
        _read_body(citation, text[names.end :], year)
        yield citation


def with_year_outside(citation: Citation, title: range) -> Citation:
    """Returns the citation read again, if the year that it was taken to have is in its title and it has another."""
    if citation.year_at not in title:
        return citation
    again = Citation(citation.authors, citation.identifiers, text=citation.text)
    _read_body(again, citation.text[citation.authors.end :], title=title)
    return again if again.year else citation


def _read_body(citation: Citation, text: str, year: int | None = None, title: range = range(0)) -> None:
    """Fills the citation from the text after its authors: the kind of work, the tokens, the year and the figures."""
    if _THOUSANDS.search(text):
        text = _LONG_PAGE.sub(r"\1", text)
    text = spaced(text)
    citation.thesis = bool(_THESIS_HINT.search(text) and _THESIS.search(text))
    citation.preprint = bool(citation.identifiers.arxiv or _PREPRINT.search(text))
    citation.forthcoming = bool(_FORTHCOMING.search(text))
    gaps = _read_tokens(citation, text)
    tokens = citation.tokens
    numeric = [at for at, token in enumerate(tokens) if not token.isalpha()]
    if title:
        numeric = [at for at in numeric if at not in title]
    year_at = citation.year_at = _year_position(tokens, gaps, numeric) if year is None else -1
    citation.year = year or 0
    if year_at >= 0:
        citation.year = int(number(tokens[year_at]).digits)
        citation.breaks.update((year_at, year_at + 1))
    figures = (_figure(tokens, gaps, at) for at in numeric[-2 * MOST_FIGURES :] if at != year_at)
    citation.figures = [figure for figure in figures if figure][-MOST_FIGURES:]
    _locate(citation)


def _read_tokens(citation: Citation, text: str) -> list[str]:
    """Fills the citation's tokens and breaks. Returns what stands before each token, and lastly the text's end."""
    tokens, gaps, carried = citation.tokens, [], ","
    for gap, token in _TOKEN.findall(_CATEGORY.sub(",", text) if citation.preprint else text):
        if token in STOP_WORDS:
            carried += gap + " "
            continue
        gap, carried = carried + gap, ""
        if gap != " " and _PUNCTUATION.search(gap):
            citation.breaks.add(len(tokens))
        tokens.append(token)
        gaps.append(gap)
    citation.breaks.add(len(tokens))
    gaps.append(text[-2:])
    return gaps


def _year_position(tokens: list[str], gaps: list[str], numeric: list[int]) -> int:
    """Straight after the authors, or else in brackets, or after a month, or the last that is not in a range."""

    def rank(at: int) -> tuple[bool, ...]:
        in_range = "-" in gaps[at] or ("-" in gaps[at + 1] and at + 1 in numeric)
        return (
            at == 0 and not in_range,
            "(" in gaps[at] and ")" in gaps[at + 1],
            tokens[at - 1] in _MONTHS,
            ";" in gaps[at + 1] or ")" in gaps[at + 1],
            not in_range and ":" not in gaps[at] and tokens[at - 1] not in _MARKERS,
        )

    years = [at for at in numeric if _YEAR.fullmatch(tokens[at])]
    if not years and numeric:
        # Such a number is more often a page, so it must be the last, or come before one that is marked as the page.
        unmarked = [at for at in numeric if tokens[at - 1] not in _MARKERS and "-" not in gaps[at]]
        years = [at for at in unmarked[-1:] if _EARLY_YEAR.fullmatch(tokens[at]) and at - 1 not in numeric]
    return years[0] if len(years) == 1 else max(reversed(years[-MOST_FIGURES:] + years[:1]), key=rank, default=-1)


def _figure(tokens: list[str], gaps: list[str], at: int) -> Figure | None:
    token = tokens[at]
    if not token.isdigit():
        if _MISREAD.fullmatch(token):
            token = token.translate(_DIGITS)
        if not _NUMBER.fullmatch(token) or _ORDINAL.fullmatch(token):
            return None
    before = tokens[at - 1] if at else ""
    is_range_end = gaps[at].strip(" ") in ("-", "--", "---") and before and not before.isalpha()
    is_day = len(token) < 3 and before in _MONTHS
    is_length = token.endswith("pp") or (at + 2 == len(tokens) and tokens[-1] in ("pp", "pages"))
    if is_range_end or is_day or is_length or len(token) > 12:
        return None
    digits, letters = number(token.removeprefix("pp").removeprefix("p"))
    if before in ("l", "a") and at > 1 and not tokens[at - 2].isalpha():
        letters = letters or before  # "12, L 34"
    return Figure(digits, letters, _role(tokens, gaps, at, before), at) if digits else None


def _role(tokens: list[str], gaps: list[str], at: int, before: str) -> str:
    if gaps[at].strip() == "(" and before and not before.isalpha() and ")" in "".join(gaps[at + 1 : at + 3]):
        return "issue"  # 12(3)
    if before == "p" and at > 1 and len(tokens[at - 2]) == 1 and tokens[at - 2].isalpha():
        return ""  # P.A.S.P. 81
    return "page" if tokens[at][0] == "p" else _MARKERS.get(before, "")


def _locate(citation: Citation) -> None:
    """Takes the volume and page from the last run of numbers, and the venue from the words before it."""
    tokens, run = citation.tokens, _last_run(citation)
    placed = [figure for figure in run if figure.role != "issue"] or run
    if len(placed) > 1:
        citation.volume = placed[0]
        citation.page = next((figure for figure in placed if figure.role == "page"), placed[min(len(placed) - 1, 2)])
    elif placed and placed[0].role == "page":
        citation.page = placed[0]
    elif placed:
        citation.volume = placed[0]
    citation.volume = next((each for each in citation.figures if each.role == "volume"), citation.volume)
    end = run[0].at if run else len(tokens)
    citation.venue = [at for at in range(end) if tokens[at].isalpha() and tokens[at] not in FILLERS][-LONGEST_JOURNAL:]


def _last_run(citation: Citation) -> list[Figure]:
    """The last figures with no word between them, or else a last one that a marker or punctuation sets apart."""
    runs: list[list[Figure]] = []
    for figure in citation.figures:
        if runs and not any(map(is_content, citation.tokens[runs[-1][-1].at + 1 : figure.at])):
            runs[-1].append(figure)
        else:
            runs.append([figure])
    for run in reversed(runs):
        if len(run) > 1:
            return run
    return [last for last in citation.figures[-1:] if last.role or {last.at, last.at + 1} & citation.breaks]


def is_content(token: str) -> bool:
    """Returns whether the token is a word that can tell one title or journal from another."""
    return len(token) > 1 and token.isalpha() and token not in FILLERS
