"""Tells a paper at a meeting from one in a journal, and knows a meeting by its acronym."""

import re
from functools import lru_cache

from reference_pipeline.resolving.citation import Citation
from reference_pipeline.resolving.match_record import MatchRecord
from reference_pipeline.resolving.verdicts import Journal, Verdict

_MEETING_WORDS = frozenset(
    "proceedings proc conference conf workshop symposium symp meeting congress colloquium".split()
)
_JOURNAL_WORDS = frozenset("journal j transactions trans letters".split())
_ACRONYM = re.compile(r"\b[A-Z][a-z]{0,4}[A-Z]{2,}(?![a-z])|\b[A-Z]o[A-Z]{2,}")
# "In NIPS 2014" and "In: CVPR, pp. 1-9" name a meeting without saying so.
_IN_ACRONYM = re.compile(r"[.,\"?] [Ii]n:? (?:Advances in Neural|[A-Z][a-z]{0,4}[A-Z]{2,}\b(?! [A-Z][a-z]))")
# Societies, countries, series and preprint servers, which name no one meeting.
_SHARED_ACRONYMS = frozenset("ieee acm cvf siam usa iii pmlr lncs ssrn osf nber".split())


def is_cited(citation: Citation, title: range) -> bool:
    """Returns whether the words around the title name a meeting."""
    around = citation.tokens[: title.start] + citation.tokens[title.stop :]
    return not _MEETING_WORDS.isdisjoint(around) or bool(_IN_ACRONYM.search(citation.text))


def is_only_acronym_cited(citation: Citation, title: range) -> bool:
    """Returns whether the venue is one acronym without a volume, as in "AISTATS, 2021"."""
    venue = [citation.tokens[at] for at in citation.venue if at >= title.stop]
    return len(venue) == 1 and not citation.volume and venue[0] in _acronyms(citation)


def is_journal_cited(citation: Citation, title: range, verdict: Verdict | None) -> bool:
    """Returns whether the citation names a journal and no meeting, given the verdict on a meeting's name."""
    if verdict is Journal.SAME or is_cited(citation, title):
        return False
    venue = {citation.tokens[at] for at in citation.venue if at >= title.stop}
    return verdict is Journal.ANOTHER or not _JOURNAL_WORDS.isdisjoint(venue)


def is_journal_article(record: MatchRecord) -> bool:
    """Returns whether the record is in a journal. Catalogues also call papers in proceedings articles."""
    pub = record.pub.split()
    return record.doctype == "article" and bool(pub) and _MEETING_WORDS.isdisjoint(pub) and "advances" not in pub


def acronyms_of(citation: Citation, record: MatchRecord, rest: list[int]) -> list[int]:
    """Returns those of the `rest` of the citation's tokens that are the acronym of the record's meeting."""
    acronyms = _acronyms(citation)
    return [at for at in rest if citation.tokens[at] in acronyms and _stands_for(citation.tokens[at], record.pub)]


def own_numbers(record: MatchRecord) -> set[str]:
    """Returns the numbers that belong to the name of the record's meeting, as in "NIPS 30", "ACL 2017" or "ACL'17"."""
    in_name = {word for word in record.pub.split() if word.isdigit()}
    return (in_name | {str(record.year), str(record.year % 100)}).difference(record.volumes, record.pages)


def _acronyms(citation: Citation) -> set[str]:
    return {acronym.lower() for acronym in _ACRONYM.findall(citation.text)} - _SHARED_ACRONYMS


@lru_cache(maxsize=20_000)
def _stands_for(acronym: str, name: str) -> bool:
    """Whether the name has the acronym, or neighbouring words that spell it. Its first may give more: NeurIPS."""
    words = name.split()
    for at, word in enumerate(words):
        initials = "".join(following[0] for following in words[at + 1 : at + len(acronym)])
        for length in range(1, min(len(acronym) - 1, 5)):
            if word.startswith(acronym[:length]) and initials.startswith(acronym[length:]):
                return True
    return acronym in words
