"""Finds the works that one entry cites: "A; B", "(a) A (b) B", "A; ibid. 15, 251"."""

import re
from dataclasses import replace

from reference_pipeline.parsing import marks
from reference_pipeline.parsing.ditto import DITTO, opening_authors
from reference_pipeline.parsing.footnotes import EarlierWorks, short_form_surname
from reference_pipeline.parsing.lines import starts_with_name
from reference_pipeline.parsing.papers import Citation
from reference_pipeline.reference import Reference
from reference_pipeline.text.cleaning import without_lead_in

_LETTER_LABEL = re.compile(r"(?:^|(?<=[\s.;,:]))\(?([a-z])\) ")
_SEPARATOR = re.compile(r"(;\s+|(?<=[\d)])[.,] (?=[Ss]ee also |(?:and )?[Ii]bid))")
# The way of MEDLINE to date a meeting: "In: Proceedings; 2010 Jun 3-5; Boston, MA. New York: ACM; 2011."
_MEETING_DATE = re.compile(r"; \d{4},? (?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]* [\d –-]+;")
# What follows a semicolon and tells more of the same work.
_SAME_WORK = re.compile(
    r"(?i)epub|published|accessed|retrieved|available|online|(?:engl\w*\.? )?transl?|repr(?:int|\.)|rpt|orig|"
    r"discussion|\w+ (?:rev\. )?(?:edn?|edition)\b"
)
# A volume and a page, which an issue or the year may part: "49, 1584", "D49 (1994) 1584", "12(3):45".
_PLACE = re.compile(
    r"(?<![\w./-])(?!(?:19|20)\d\d\b)[A-Z]?\d{1,4}[A-Z]?(?: ?\([\w -]{1,9}\)[,:]? ?|[,:] ?| )(?:pp?\. ?)?[A-Z]?\d"
)
_ENDS_WITH_YEAR = re.compile(r"\d{4}[a-z]?\)?(?:[,:] ?(?:pp?\. ?)?[\d–-]+)?\.?$")
_IBID = re.compile(r"\b[Ii]bid(?:em)?\b\.?(?=[, ]+(?:\(?\d{4}\)?,? )?(?P<section>[A-Z] ?)?\d)")
_JOURNAL_WORD = r"(?:\b[A-Z][A-Za-z&]*+\.?+ ?|(?:of|and|the|in|for|&) )"
_JOURNAL = re.compile(rf"{_JOURNAL_WORD}{{1,10}}(?=,? ?(?:\(?\d{{4}}\)?[,;] ?)?$)")
_SECTION = re.compile(r" [A-Z]$")
LONGEST_JOURNAL = 120
LONGEST_WORK = 600  # of its end, which has its year and place
MOST_WORKS = 50


def with_works(citations: list[Citation]) -> list[Citation]:
    """Returns the citations, each with its works spelt out if it cites several, or points back to an earlier one."""
    earlier = EarlierWorks()
    found = []
    for citation in citations:
        reference = citation.reference
        # A marked-up title, or a stated bibcode, is that of one work.
        is_single = bool(reference.title or citation.bibcode)
        texts = [reference.text] if is_single else _split(reference.text)
        works: list[str] = []
        for text in texts:
            if not is_single:
                text = earlier.in_full(text) or _completed(text, earlier.last, is_first=not works)
            earlier.add(text)
            works.append(text)
        if works != [reference.text]:
            citation = replace(citation, works=(_first_work(reference, works[0]), *map(Reference, works[1:])))
        found.append(citation)
    return found


def _first_work(entry: Reference, text: str) -> Reference:
    """Fields that are marked up in an entry are kept for the work whose volume and page they are."""
    if entry.volume and entry.page and all(part in text for part in (entry.volume, entry.page, entry.year)):
        return replace(entry, text=text, doi=marks.doi_in(text), arxiv=marks.arxiv_in(text))
    return Reference(text)


def _split(text: str) -> list[str]:
    may_be_several = ";" in text or "b)" in text or "bid" in text or "ee also" in text
    if not may_be_several or _MEETING_DATE.search(text):
        return [text]
    works = [work for part in _lettered(text) for work in _separated(part)]
    return works if 1 < len(works) <= MOST_WORKS else [text]


def _lettered(text: str) -> list[str]:
    """The parts after (a), (b) and so on, unless those are the items of a title."""
    labels: list[re.Match[str]] = []
    for label in _LETTER_LABEL.finditer(text):
        if ord(label[1]) == ord("a") + len(labels):
            labels.append(label)
    if len(labels) < 2 or marks.is_dated(text[: labels[0].start()]):
        return [text]
    ends = [label.start() for label in labels[1:]] + [len(text)]
    parts = [text[label.end() : end].strip(" ;,") for label, end in zip(labels, ends, strict=True)]
    return parts if marks.is_dated(parts[0]) else [text]


def _separated(text: str) -> list[str]:
    """Semicolons also part names, and a year from a volume, so only one between two whole works counts."""
    works: list[str] = []
    stretches = _whole_stretches(text)
    if len(stretches) > 2 * MOST_WORKS:
        return [text]
    for separator, stretch in stretches:
        work = without_lead_in(stretch)
        if not works or _is_another_work(work, works[-1][-LONGEST_WORK:]):
            works.append(work)
        else:
            works[-1] += separator + stretch
    return works


def _whole_stretches(text: str) -> list[tuple[str, str]]:
    """Cuts the text at each separator that follows what could end a work. Each stretch comes with the one before it."""
    pieces = _SEPARATOR.split(text, maxsplit=10 * MOST_WORKS)
    stretches = [("", pieces[0])]
    last_piece = pieces[0]
    for separator, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        before, stretch = stretches[-1]
        if _can_end(last_piece) and stretch.count("(") <= stretch.count(")"):
            stretches.append((separator, piece))
        else:
            stretches[-1] = (before, stretch + separator + piece)
        last_piece = piece
    return stretches


def _can_end(text: str) -> bool:
    return any(map(str.isdigit, text)) or "press" in text or "cit." in text


def _is_another_work(text: str, before: str) -> bool:
    """Whether the text after a separator cites a work of its own. The surest sign that applies decides."""
    if _SAME_WORK.match(text):
        return False
    if _have_identifiers_of_one_kind(text, before):
        return _identifiers(text) != _identifiers(before)
    if _PLACE.search(text) and _PLACE.search(before):
        return _is_another_article(text, before)
    if not _is_whole_work(before):
        return False
    if short_form_surname(text):
        return True
    if starts_with_name(text) or DITTO.match(text):
        return marks.is_dated(text) and len(text.split()) > 2
    # Names in full are hard to tell from a subtitle, unless both works end as footnotes do.
    return text[:1].isupper() and _reads_as_footnote(text) and _reads_as_footnote(before)


def _identifiers(text: str) -> tuple[str, str]:
    return marks.doi_in(text), marks.arxiv_in(text)


def _have_identifiers_of_one_kind(text: str, other: str) -> bool:
    return any(own and others for own, others in zip(_identifiers(text), _identifiers(other), strict=True))


def _is_another_article(text: str, before: str) -> bool:
    """For two texts that each have a volume and a page."""
    if _IBID.search(text) or starts_with_name(text):
        return True
    return marks.is_dated(text) and marks.is_dated(before)


def _is_whole_work(text: str) -> bool:
    """Whether it has a date, or points back to a work that has."""
    return bool(marks.is_dated(text) or short_form_surname(text) or text.startswith(("Ibid", "Ivi")))


def _reads_as_footnote(text: str) -> bool:
    return text.count(",") > 1 and bool(_ENDS_WITH_YEAR.search(text))


def _completed(text: str, before: str, is_first: bool) -> str:
    """Returns the text with the authors and the journal that it leaves to the work before it."""
    ibid = _IBID.search(text) if "bid" in text else None
    if is_first and not ibid:
        return text
    authors, journal = _authors_and_journal(before)
    if dash := DITTO.match(text):
        return f"{authors} {text[dash.end() :]}".strip()
    has_authors = _has_authors(text)
    if ibid and journal:
        name = _SECTION.sub("", journal) if ibid["section"] else journal
        text = text[: ibid.start()] + name + text[ibid.end() :]
    elif not re.search(r"[^\W\d]{2}", text.partition(" doi")[0].partition("arXiv")[0]):
        text = f"{journal} {text}".strip()
    return text if has_authors else f"{authors} {text}".strip()


def _has_authors(text: str) -> bool:
    if not text[:1].isalpha() or _IBID.match(text) or text.lower().startswith(("erratum", "doi", "arxiv")):
        return False
    place = _PLACE.search(text)
    opens_with_journal = bool(place and _JOURNAL.match(text, 0, place.start()))
    return not opens_with_journal or (starts_with_name(text) and not text.startswith("J. "))


def _authors_and_journal(text: str) -> tuple[str, str]:
    place = _PLACE.search(text)
    if not place:
        return opening_authors(text), ""
    head = text[: place.start()]
    authors = opening_authors(head)
    journal = _JOURNAL.search(head, max(len(authors) - 1, len(head) - LONGEST_JOURNAL))
    return authors, journal[0].strip() if journal else ""
