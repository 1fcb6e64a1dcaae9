"""Looks for a record's title among a citation's words."""

from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from reference_pipeline.resolving.citation import Citation, is_content
from reference_pipeline.resolving.match_record import MatchRecord
from reference_pipeline.resolving.verdicts import Title
from reference_pipeline.text.normalising import ROMAN_NUMERALS

# These mark a notice at either end of a title; the others are ordinary words at its end.
_AMENDMENTS = frozenset("erratum errata corrigendum corrigenda addendum retraction".split())
_NOTICES = _AMENDMENTS | {"reply", "comment", "comments", "correction"}
LONGEST_GAP = 3
SHORT_TITLE = 2


class _Overlap(NamedTuple):
    span: range  # the tokens that hold the title
    seen: set[str]  # the title's words among them
    missing: list[str]  # its other words
    added: list[str]  # the citation's other words, up to the punctuation on either side
    following: list[str]  # the word after that punctuation


def find(citation: Citation, record: MatchRecord) -> tuple[Title | None, range]:
    """Returns the verdict on the record's title, and the citation's tokens that it explains."""
    title, tokens = record.title.split(), citation.tokens
    wanted = set(title)
    shared = wanted.intersection(tokens)
    if not shared or len(shared) < min(len(wanted) / 2, _fewest_words(record)):
        return None, range(0)
    for first, second in pairwise(title):
        if first + second in tokens and first + second not in wanted:
            whole = f" {record.title} ".replace(f" {first} {second} ", f" {first}{second} ").strip()
            return find(citation, record._replace(title=whole))
    overlap = _overlap(citation, title, {word: word for word in shared} | _misspelt(wanted - shared, citation, wanted))
    if related := _related_work(overlap, title, wanted, tokens):
        return related if len(overlap.seen) > SHORT_TITLE else None, overlap.span
    likeness = _likeness(overlap, title, tokens, record)
    # The words of a subtitle that is left out may be those of the journal, and draw the overlap into it.
    if likeness in (None, Title.PART) and (main := _main_title(citation, title[: record.main_title])):
        return Title.SAME_START if len(main) > 1 else Title.SHORTENED, main
    return likeness, overlap.span if likeness else range(0)


def _fewest_words(record: MatchRecord) -> int:
    """Books are cited by the shortest forms, and papers at meetings by one word such as a system's name."""
    if record.doctype == "book":
        return min(record.main_title, 2)
    return min(max(record.main_title, 1 if record.doctype == "inproceedings" else 2), 3)


def _is_first(span: range, tokens: list[str]) -> bool:
    """A word or two further on may be the place of publication, or the journal."""
    return not any(map(is_content, tokens[: span.start]))


def _main_title(citation: Citation, main: list[str]) -> range:
    """The tokens between two punctuation marks that are the title without its subtitle, if there are such."""
    for start, stop in pairwise(sorted(citation.breaks)):
        if main and [token for token in citation.tokens[start:stop] if token != "a"] == main:
            return range(start, stop) if _is_first(range(start, stop), citation.tokens) else range(0)
    return range(0)


def _overlap(citation: Citation, title: list[str], spelt: dict[str, str]) -> _Overlap:
    tokens = citation.tokens
    span = _densest(tokens, spelt, len(title))
    seen = {spelt[token] for token in tokens[span.start : span.stop] if token in spelt}
    start = max(at for at in citation.breaks if at <= span.start)
    stop = min(at for at in citation.breaks if at >= span.stop)
    added = [token for token in tokens[start:stop] if token not in spelt and token != "a"]
    return _Overlap(span, seen, [word for word in title if word not in seen], added, tokens[stop : stop + 1])


def _related_work(overlap: _Overlap, title: list[str], wanted: set[str], tokens: list[str]) -> Title | None:
    """An erratum, a reply or another paper of a series has nearly the same title, and is not the same work."""
    span, seen, missing, added, following = overlap
    after = set(tokens[span.stop : span.stop + 1]) - wanted
    if len(seen) > SHORT_TITLE:
        if _NOTICES.intersection(tokens[max(span.start - 3, 0) : span.start]) - wanted:
            return Title.OF_NOTICE
        if after & _AMENDMENTS:
            return Title.WITH_NOTICE
    is_notice = (title[0] in _NOTICES and title[0] in missing) or (title[-1] in _AMENDMENTS and title[-1] in missing)
    # A single letter after a title is more often an initial, or "V." for the volume.
    is_sequel = any(len(word) > 1 for word in ROMAN_NUMERALS.keys() & after) and wanted.isdisjoint(ROMAN_NUMERALS)
    if is_notice or is_sequel or (missing and _another_part(missing, added, following)):
        return Title.ANOTHER_PART
    return None


def _likeness(overlap: _Overlap, title: list[str], tokens: list[str], record: MatchRecord) -> Title | None:
    """Whether the citation has the whole title, its start, a book's short form of it, or only some of its words."""
    span, seen, missing, added, _ = overlap
    extra = len(list(filter(is_content, added)))  # telling words that the title lacks
    if not extra and not missing:
        return Title.SAME if len(seen) > SHORT_TITLE else Title.SAME_BUT_SHORT
    is_book = record.doctype == "book"
    shortest_start = min(max(record.main_title, 2), 3 if is_book else 5)
    if not extra and len(seen) >= shortest_start and seen == set(title[: len(seen)]):
        return Title.SAME_START
    if is_book and not extra and _is_first(span, tokens) and _is_short_form(seen, title, record.main_title):
        return Title.SHORTENED
    if len(seen) <= SHORT_TITLE:
        return None
    return _partial_likeness(overlap, extra, title, tokens, record)


def _partial_likeness(
    overlap: _Overlap, extra: int, title: list[str], tokens: list[str], record: MatchRecord
) -> Title | None:
    """Judges by the share of the title's words that were seen, and by the `extra` words that are not the title's."""
    span, seen, missing, _, _ = overlap
    is_book = record.doctype == "book"
    share = len(seen) / len(set(title))
    if share >= 0.75 and len(seen) > 3 and extra <= len(seen) / 4:
        if not (extra and any(map(is_content, missing))):
            return Title.CLOSE
        # Papers come in series whose titles differ by a word. An author seldom has two such books in a year.
        return Title.MOST_WORDS if is_book else Title.ONE_WORD_CHANGED
    if not extra and " ".join(tokens[span.start : span.stop]) in record.title:
        return Title.SHORTENED
    if share < 0.5:
        return None
    return Title.SHORTENED if is_book and extra <= 1 else Title.PART


def _is_short_form(seen: set[str], title: list[str], main_title: int) -> bool:
    """A book is cited by its title without the subtitle, or by its opening words and some of the later ones."""
    opening = title[: min(main_title, 2)]
    return bool(opening) and seen.issuperset(opening)


def _misspelt(missing: set[str], citation: Citation, title: set[str]) -> dict[str, str]:
    """The citation's spelling of title words that it has with a slip, split in two, or abbreviated."""
    spelt, tokens = {}, citation.tokens
    halves = {first + second: (first, second) for first, second in pairwise(tokens)} if missing else {}
    for word in missing:
        if word in halves:
            spelt.update(dict.fromkeys(halves[word], word))
        elif len(word) > 4 and word.isalpha():
            slips = 1 if len(word) < 10 else 2
            if near := process.extractOne(word, tokens, scorer=OSA.distance, score_cutoff=slips):
                spelt[near[0]] = word
            elif short := _abbreviation(word, citation, title):
                spelt[short] = word
    return spelt


def _abbreviation(word: str, citation: Citation, title: set[str]) -> str:
    """As in "del sec. XVI": it has a full stop, and stands between words of the title, unlike a journal's."""
    tokens = citation.tokens
    for at in citation.breaks:
        is_inside = 1 < at < len(tokens) and tokens[at - 2] in title and tokens[at] in title
        if is_inside and len(tokens[at - 1]) > 2 and tokens[at - 1] not in title and word.startswith(tokens[at - 1]):
            return tokens[at - 1]
    return ""


def _densest(tokens: list[str], spelt: dict[str, str], length: int) -> range:
    """The stretch that holds most of the title's words."""
    best, most, start, last = range(0), 0, 0, -LONGEST_GAP - 2
    seen: set[str] = set()
    for at, token in enumerate(tokens):
        if token in spelt:
            if at - last > LONGEST_GAP + 1:
                start, seen = at, set()
            last = at
            seen.add(token)
            if len(seen) > most or (best.start == start and at == best.stop and at - start < length):
                best, most = range(start, at + 1), len(seen)
    return best


def _another_part(missing: list[str], added: list[str], following: list[str]) -> bool:
    """Paper II for paper I, or Data Release 9 for Data Release 7."""

    def numerals(words: list[str]) -> set[str]:
        return {ROMAN_NUMERALS.get(word, word) for word in words if word in ROMAN_NUMERALS or not word.isalpha()}

    ours = numerals(missing)
    theirs = numerals(added + [word for word in following if word in ROMAN_NUMERALS])
    return bool(ours and theirs) and not any(_same_numeral(one, other) for one in ours for other in theirs)


def _same_numeral(ours: str, theirs: str) -> bool:
    """DR7 is 7, and a long number may be split; but III is not XIII."""
    if ours == "1" or all(each.isdigit() and len(each) < 4 for each in (ours, theirs)):
        return ours == theirs
    return ours in theirs or theirs in ours
