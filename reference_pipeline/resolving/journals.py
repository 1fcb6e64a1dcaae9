"""Decides whether the words before a citation's volume name a record's journal."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from reference_pipeline.resolving import meetings
from reference_pipeline.resolving.citation import FILLERS, Citation, is_content
from reference_pipeline.resolving.match_record import MatchRecord
from reference_pipeline.resolving.verdicts import Journal
from reference_pipeline.text.normalising import plain, words

Stems = Mapping[str, set[str]]  # by the key of a journal's name

LETTERS = frozenset(["l", "let", "lett", "letter", "letters"])
_OPTIONAL = LETTERS | {"series", "ser"}
# Too common in the names of meetings, publishers and universities to tell one from another.
_GENERIC = frozenset(
    "proceedings proc conference conf series ser symposium symp meeting workshop international university univ "
    "institute society journal astronomy astronomical astrophysics physics science new united states".split()
)


@lru_cache(maxsize=5000)
def name_key(name: str) -> str:
    """Returns a journal's name as it is looked up: its telling words, run together."""
    return "".join(word for word in words(plain(name)) if word not in FILLERS and word.isalpha())[:200]


def name_keys(citation: Citation) -> list[str]:
    """Returns the key of each name that the cited journal may have: it ends at the volume, and may start anywhere."""
    venue = [citation.tokens[at] for at in citation.venue]
    return ["".join(venue[start:]) for start in range(len(venue))]


def compare(
    citation: Citation, record: MatchRecord, title: range, stems: Stems
) -> tuple[Journal | None, Sequence[int]]:
    """Returns the verdict on the record's journal, and the citation's tokens that it explains."""
    positions = [at for at in citation.venue if at >= title.stop]
    venue = tuple([citation.tokens[at] for at in positions])
    verdict, start = _by_name(citation, record, venue, positions, stems)
    if verdict:
        return verdict, positions[start:]
    return _by_likeness(citation, record, title, venue, positions)


def _by_likeness(
    citation: Citation, record: MatchRecord, title: range, venue: tuple[str, ...], positions: list[int]
) -> tuple[Journal | None, Sequence[int]]:
    """For a venue that is no known name: a meeting's acronym, shared words or a loose abbreviation may still tell."""
    rest = [at for at, token in enumerate(citation.tokens) if at not in title and is_content(token)]
    if record.doctype == "inproceedings" and (acronyms := meetings.acronyms_of(citation, record, rest)):
        return Journal.SAME, acronyms
    shared, are_enough = _shared_words(citation.tokens, rest, record)
    if are_enough:
        return Journal.SIMILAR, shared
    if len(venue) > 2 and _mostly_abbreviates(venue, record.pub):
        return Journal.SIMILAR, positions
    if record.stem and _holds_stem(venue, record.stem):
        return Journal.SIMILAR, shared
    is_arxiv_category = citation.preprint and venue == ("astrophysics",)
    if (record.pub or record.stem) and venue and rest and not is_arxiv_category:
        return Journal.UNLIKE, ()
    return None, ()


def _by_name(
    citation: Citation, record: MatchRecord, venue: tuple[str, ...], positions: list[int], stems: Stems
) -> tuple[Journal | None, int]:
    """Whether the venue ends with the name of the record's journal or of another, and at which word that starts."""
    section = citation.volume.letters if citation.volume else ""
    own = {record.stem} if record.stem else stems.get(name_key(record.pub), set())
    others = []
    for start in range(len(venue)):
        named = stems.get("".join(venue[start:]), ())
        if not own.isdisjoint(named) or _names(venue[start:], section, record.pub, record.stem):
            return Journal.SAME, start
        # The full stop after a short word may be an abbreviation's, inside a longer name.
        if named and positions[start] in citation.breaks and (start == 0 or len(venue[start - 1]) > 6):
            others.append(start)
    if others and record.stem:
        return Journal.ANOTHER, others[0]
    for start in range(len(venue)):
        if positions[start] in citation.breaks and _initials(venue[start:], section, record.pub, record.stem):
            return Journal.SAME, start
    return None, 0


def _shared_words(tokens: list[str], rest: list[int], record: MatchRecord) -> tuple[list[int], bool]:
    """Those of the `rest` that are telling words of the record's publication, and whether they suffice to name it."""
    pub = {word for word in record.pub.split() if word.isalpha() and len(word) > 2} - _GENERIC - FILLERS
    shared = [at for at in rest if tokens[at] in pub or tokens[at] == record.stem]
    distinct = {tokens[at] for at in shared}
    telling = {tokens[at] for at in rest} - _GENERIC
    return shared, record.stem in distinct or len(distinct) >= max(1, 0.6 * min(len(pub), len(telling), 5))


@lru_cache(maxsize=20_000)
def _names(venue: tuple[str, ...], section: str, pub: str, stem: str) -> bool:
    """ApJ, ApJL, or Astrophys. J. Lett."""
    short = [word for word in venue if word not in _OPTIONAL]
    if stem and stem in ("".join(venue), "".join(short), "".join(venue).removesuffix("l")):
        return True
    full = pub.split()
    if _abbreviates(venue, full) or (section and _abbreviates((*venue, section), full)):
        return True
    # The letters of a journal share its volumes, but Physical Review Letters is not Physical Review.
    return not stem.endswith("l") and _abbreviates(short, [word for word in full if word not in _OPTIONAL])


@lru_cache(maxsize=20_000)
def _initials(venue: tuple[str, ...], section: str, pub: str, stem: str) -> bool:
    """PRL for Physical Review Letters; ASP Conf. for the bibstem ASPC."""
    written = "".join(venue)
    if len(written) > 8:
        return _spells(stem, venue)
    return len(written) > 1 and (
        _spells(written, pub.split()) or _spells(written + section, pub.split()) or _spells(stem, venue)
    )


def _holds_stem(venue: tuple[str, ...], stem: str) -> bool:
    """Whether a few neighbouring words of the venue spell the bibstem."""
    return any(_spells(stem, venue[start : start + 4], whole=False) for start in range(len(venue) - 1))


def _abbreviates(short: Sequence[str], full: Sequence[str]) -> bool:
    return 0 < len(short) == len(full) and all(
        _contracts(one, other) or _contracts(other, one) for one, other in zip(short, full, strict=True)
    )


@lru_cache(maxsize=20_000)
def _mostly_abbreviates(venue: tuple[str, ...], pub: str) -> bool:
    """With a word left out, or in another order."""
    full = pub.split()
    return len(venue) >= 0.7 * len(full) and all(any(_contracts(short, word) for word in full) for short in venue)


def _contracts(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _spells(acronym: str, full: Sequence[str], whole: bool = True) -> bool:
    """Whether each word in turn gives the acronym its first letter, and perhaps some more."""
    if not acronym or not full:
        return not acronym and (not whole or _OPTIONAL.issuperset(full))
    return any(
        _contracts(acronym[:length], full[0]) and _spells(acronym[length:], full[1:], whole)
        for length in range(1, min(len(acronym), 4) + 1)
    )
