"""Finds the full citation that a footnote points back to: "Ibid., p. 44.", "Lane, op. cit.", "Lane, Venice, 44"."""

import re
from collections import defaultdict
from functools import lru_cache

from reference_pipeline.parsing import marks
from reference_pipeline.text.cleaning import without_lead_in
from reference_pipeline.text.normalising import plain, words

# Where in the work to look: "pp. 44-6", "vol. II, p. 3 n. 2", or a number alone.
_MARKED_PINPOINT = r"\b(?:pp?|vols?|t|chs?|chap|cap|nn?|note|S|cc?|ff?|fols?)\.? ?[\dIVXivx][\divxIVX, –-]*+"
_PINPOINT = re.compile(
    rf"(?:[,:. ]*+{_MARKED_PINPOINT}){{1,4}}(?:ff?|s[sg]g?|passim)?\.?$"
    r"|[,:.][\"”’»]? ?(?:\d+[:.])?\d+(?:[–-]\d+)?(?: ?ff?)?\.?$"
)
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
_SHORT_FORM = re.compile(
    r"(?:[a-z]{2,3} ){0,2}(?P<surname>[^\W\d_a-z][\w'’-]+)(?: (?:and |& |e )?[^\W\d][\w'’-]+){0,2}(?: et al\.)?, "
    r"(?:[\"“‘«]? ?[^\W\d_a-z][^\d;]{2,100}[,.][\"”’»]? (?:pp?\. ?)?|op\. ?cit\.,? (?:pp?\. ?)?)[\d:]+(?:[–-]\d+)?\.?$"
)
_SAME_PLACE = re.compile(r"(?i)(?:ibid(?:em)?|ib|ivi|ebd|ebenda|id|idem|loc\. ?cit)\b[., ]*(?:at \d+\.?|passim\.?)?")
_CITED_BEFORE = re.compile(r"(?i)\b(?:(?:op|loc|art)\. ?cit|cit|supra(?: note \d+)?|a\. ?a\. ?O)\b\.?|\(n\.? \d+\)")
LONGEST_SHORT_FORM = 160
OPENING = 50  # characters
MOST_NAMESAKES = 100


class EarlierWorks:
    """The works that a list has cited so far."""

    def __init__(self) -> None:
        self.last = ""
        self._seen: set[str] = set()
        # Few lists have short forms, so a work's words are only taken out once one is met.
        self._unread: list[str] = []
        self._by_name: dict[str, list[str]] = defaultdict(list)

    def add(self, text: str) -> None:
        """Notes the next work of the list."""
        self.last = text
        if text not in self._seen:
            self._seen.add(text)
            self._unread.append(text)

    def in_full(self, text: str) -> str:
        """Returns the earlier citation that the text is a short form of, or ""."""
        if len(text) > LONGEST_SHORT_FORM or _YEAR.search(text.partition("p. ")[0]):
            return ""
        short = _without_pinpoint(text)
        if _SAME_PLACE.fullmatch(short):
            return self.last
        short, markers = _CITED_BEFORE.subn("", short)
        names, _, title = short.partition(",")
        surnames, title_words = _telling_words(names), _telling_words(title)
        # With a number left over, it may be the volume of another paper in the same journal.
        if not surnames or not (title_words or markers) or (title_words and title_words[-1].isdigit()):
            return ""
        fitting = [full for full in self._by(surnames[-1]) if _fits(surnames, title_words, full)]
        return fitting[0] if len({_without_pinpoint(full) for full in fitting}) == 1 else ""

    def _by(self, surname: str) -> list[str]:
        """The latest works that have the name among their opening words."""
        for text in self._unread:
            for word in words(plain(text[:OPENING])):
                self._by_name[word].append(text)
        self._unread.clear()
        return self._by_name[surname][-MOST_NAMESAKES:]


def short_form_surname(text: str) -> str:
    """Returns the surname if the text is laid out as "Lane, Venice, 44", and otherwise ""."""
    found = _SHORT_FORM.match(without_lead_in(text)) if len(text) <= LONGEST_SHORT_FORM else None
    return found["surname"] if found and not _YEAR.search(text.partition("p. ")[0]) else ""


def _without_pinpoint(text: str) -> str:
    return _PINPOINT.sub("", without_lead_in(text))


@lru_cache(maxsize=1000)
def _telling_words(text: str) -> list[str]:
    return [word for word in words(plain(text)) if word.isdigit() or (len(word) > 1 and word not in ("et", "al"))]


def _fits(surnames: list[str], title: list[str], full: str) -> bool:
    """Whether the full citation has the names, and the title's words in their order."""
    its_words = _telling_words(full)
    remaining = iter(its_words)
    return set(surnames) <= set(its_words) and all(word in remaining for word in title) and marks.is_dated(full)
