"""What comparing one field of a citation with a record can find, and what each finding weighs."""

from enum import StrEnum
from typing import Self


class Verdict(StrEnum):
    """Its label as users see it, and its log-odds where an identifier or the page agrees, and elsewhere.

    A slip in one field means little once the page pins the record down. Without that, the same difference is the
    mark of another edition or a sister paper.
    """

    pinned_weight: float
    loose_weight: float

    def __new__(cls, label: str, pinned_weight: float = 0, loose_weight: float = 0) -> Self:
        verdict = str.__new__(cls, label)
        verdict._value_ = label
        verdict.pinned_weight, verdict.loose_weight = pinned_weight, loose_weight
        return verdict


Evidence = dict[str, Verdict]  # by the name of the field


class Identifier(Verdict):
    OF_ANOTHER_WORK = "of another work", -8, -8


class Doi(Verdict):
    SAME = "same", 17, 17
    DIFFERENT = "different", -4, -9


class Arxiv(Verdict):
    SAME = "same", 17, 17
    DIFFERENT = "different", -4, -12
    NOT_IN_RECORD = "not in the record", 0, -2


class Bibcode(Verdict):
    SAME = "same", 20, 20
    DIFFERENT = "different", -2, -4


class Pmid(Verdict):
    SAME = "same", 17, 17
    DIFFERENT = "different", -4, -9


class Isbn(Verdict):
    """A hardback, a paperback and an e-book each have their own, so another one says little."""

    SAME = "same", 17, 17
    SAME_VOLUME = "of the same volume", 2, 2
    DIFFERENT = "different", -1, -2


class FirstAuthor(Verdict):
    SAME = "same", 4, 4
    SAME_BUT_COMMON = "same but common", 3, 2.5
    SIMILAR = "similar", 3.5, 2.5
    COLLABORATION = "collaboration", 3, 2
    NAMED_ELSEWHERE = "named elsewhere", 3.5, 3.5
    SAME_TEAM = "another of the same team", 1, 1
    CO_AUTHOR = "a co-author", 0, -2
    UNCLEAR = "unclear", -1, -2
    ANOTHER_GROUP = "another group", -2, -4
    DIFFERENT = "different", -4, -6


class Initial(Verdict):
    DIFFERENT = "different", -1.5, -3


class CoAuthors(Verdict):
    SAME = "same", 2.5, 2.5
    SAME_SECOND = "same second", 1.5, 1.5
    MOST = "most", 1.5, -1
    NOT_IN_RECORD = "not in the record", -0.5, -2
    DIFFERENT = "different", -2, -4


class AuthorCount(Verdict):
    SAME = "same", 0.5, 1
    DIFFERENT = "different", -0.5, -2.5


class Year(Verdict):
    SAME = "same", 2, 2
    OF_PREPRINT = "the preprint's", 2, 2
    NEAR = "near", -0.5, -3
    DIFFERENT = "different", -2.5, -11


class Journal(Verdict):
    SAME = "same", 2, 2
    SIMILAR = "similar", 1.5, 2
    UNLIKE = "unlike", -1, -6
    ANOTHER = "another", -2.5, -8
    ELSEWHERE = "elsewhere", 0, -1


class Title(Verdict):
    SAME = "same", 9, 9
    CLOSE = "close", 7, 7
    SAME_BUT_SHORT = "same but short", 5, 6
    SAME_START = "same start", 5, 6
    ONE_WORD_CHANGED = "one word changed", 5, 2
    MOST_WORDS = "most words", 5, 4
    SHORTENED = "shortened", 3, 4
    PART = "part", 2, 0
    DIFFERENT = "different", -2, -6
    ANOTHER_PART = "another part", -3, -8
    WITH_NOTICE = "with a notice", 0, -12
    OF_NOTICE = "of a notice about it", -30, -30


class WorkType(Verdict):
    """What the record is, or is not, against the kind of work that is cited."""

    THESIS = "thesis", 5, 5
    PREPRINT = "preprint", 0, 2.2
    NO_SUCH_PREPRINT = "no such preprint", 0, -1
    UNCITED_THESIS = "a thesis", 0, -3
    NOT_THESIS = "not a thesis", -2, -10
    NOT_DATA_TABLE = "not a data table", -12, -12
    UNCITED_DATA_TABLE = "a data table", -12, -12
    NOT_DATA_SET = "not a data set", 0, -12
    NOT_AT_MEETING = "not a conference paper", 0, -12
    NOT_IN_JOURNAL = "not a journal article", 0, -12
    NOT_TALK = "not a talk", 0, -8
    NOT_UNPUBLISHED = "not unpublished", 0, -3


class Issue(Verdict):
    """Enough to tell apart two works of a volume whose issues each start at page 1."""

    SAME = "same", 0.5, 0.5
    DIFFERENT = "different", -1.5, -2


class Volume(Verdict):
    """Weighed together with the page, in `PLACE_WEIGHTS`."""

    SAME = "same"
    NOT_IN_RECORD = "not in the record"
    TYPO = "typo"
    DIFFERENT = "different"


class Page(Verdict):
    """Weighed together with the volume, in `PLACE_WEIGHTS`."""

    SAME = "same"
    ANOTHER_LETTER = "another letter"
    INSIDE = "inside"
    TYPO = "typo"
    DIFFERENT = "different"
    NOT_IN_RECORD = "not in the record"
    NOT_CITED = "not cited"


# A row for each verdict on the page, and a column for each on the volume. None is no verdict.
PLACE_COLUMNS: tuple[Verdict | None, ...] = (Volume.SAME, None, Volume.NOT_IN_RECORD, Volume.TYPO, Volume.DIFFERENT)
PLACE_WEIGHTS: dict[Verdict | None, tuple[float, ...]] = {
    Page.SAME: (8.5, 4, 3, 3.5, 1),
    Page.ANOTHER_LETTER: (5, 1, 0, -1, -4),
    Page.INSIDE: (4, 0, -2, -6, -8),
    Page.TYPO: (2.5, -3, -5, -8, -10),
    Page.DIFFERENT: (-4.5, -5, -7, -11, -12),
    Page.NOT_IN_RECORD: (1.5, -2, -4, -6, -8),
    Page.NOT_CITED: (2.5, -0.1, -2, -4, -5),
    None: (2.5, 0, -3, -3, -4),
}
