"""Reads the list of authors that opens a citation, in any of the usual styles.

Each token is reduced to one character, its shape, and a style is a regular expression over shapes:

    W  capitalised word      I  initial with a dot    &  and          E  et al.
    w  other word            i  initial without       J  Jr, III      G  Collaboration, Team
    p  van, de               K  two or three capitals 0  number       Y  year
    d  dash                  x  any other sign
"""

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from reference_pipeline.text.normalising import plain, words

_PARTICLES = "van von der den de del della degli di da du dos das do le la ter ten te el al bin ben y af zu t op"
_GROUP_WORDS = frozenset("collaboration collaborations collab coll team consortium".split())
_BODIES = frozenset("group groups teams project committee council agency organization organisation".split())
_SHAPES = {
    **dict.fromkeys(_PARTICLES.split(), "p"),
    **dict.fromkeys(["and", "AND", "&", "und", "et", "e"], "&"),
    **dict.fromkeys(["Jr", "Jr.", "Sr", "Sr.", "JR", "jr", "II", "III", "IV"], "J"),
    **dict.fromkeys("-/", "d"),
    **{mark: mark for mark in ",.;:()"},
}
_TOKEN = re.compile(
    r"(?i:et\.? ?al\b\.?|and others|and (?:\d+ )?(?:co-?authors|colleagues)|\.\.\.)"
    r"|(?:[JS]r|Th|Ph|Ch|Chr|Ya|Kh|Zh|Sh|Wm)\.|Yu\.(?= ?[A-Z]\.)"
    r"|[^\W\d_](?:\.? ?- ?[^\W\d_]h?(?![\w'])){0,2}(?:\.|(?![\w'-]))"
    r"|[^\W\d_][\w']*(?:-[^\W\d_][\w']*)*|\d+|\S"
)
_ET_AL = re.compile(r"et\.? ?al\b|and .|\.\.\.", re.I)

_SURNAME = r"(?P<surname>p{0,3}W(?:p{0,2}W){0,2})"
_ENDS = r"(?=[,.;:&E(Yxd]|$)"
_STYLES = [
    re.compile(pattern)
    for pattern in (
        # Smith, J. A.   Smith J A   Smith JA
        rf"(?P<surname>p{{0,3}}[WK](?:p{{0,2}}W){{0,2}}|i(?=,I))(?:,?J)?(?:(?P<comma>,)|\.)?"
        rf"(?P<given>I{{1,5}}(?:(?(comma)[iW]|i)(?=[,;&Y]))?|i{{1,4}}I?|K)(?:p{{1,2}}{_ENDS})?(?:,?J)?(?!0)",
        # J. A. Smith   John A. Smith
        rf"(?P<given>W{{0,2}}[IiK]{{1,5}}(?:W[Ii]{{1,2}})?|W){_SURNAME}(?:,?J)?{_ENDS}",
        # Smith, John A.
        rf"{_SURNAME},(?P<given>W{{1,2}}(?:i{{1,2}}(?=[&.])|I{{0,3}})|I{{1,4}})(?:,?J)?(?:{_ENDS}|(?<=I))",
        # Smith
        rf"{_SURNAME}(?P<given>){_ENDS}",
    )
]
_INVERTED, _NATURAL, _INVERTED_IN_FULL, _BARE = _STYLES
_UNPUNCTUATED = re.compile(r"(?P<given>[Ii]{1,4})(?P<surname>p{0,3}W)")
_ONE_WORD = re.compile("(?P<surname>[Ww])(?P<given>)")
_GROUP = re.compile(r"[(xd]?(?:[WKwi0p][xd]?){1,7}G\.?[)xd]?")
_SEPARATOR = re.compile(r"d|[,;:]{0,2}&?,?")
_UP_TO_YEAR = re.compile(r"(?=[^Y0]{0,200}I)(?:[^Y0w]*+w){0,3}[^Y0w]*+(?=Yw?[,.:)]{0,3}[WKIw])")
_OTHERS = re.compile(r"[,;.]?&?E")


class Name(NamedTuple):
    surname: str  # its words, lower-case and plain
    initial: str
    given: str = ""  # the first given name, where it is spelt out before the surname

    def reversed(self) -> "Name":
        """Returns the name as read with its surname first, as in "Brusatin Manlio"."""
        return Name(self.given, self.surname[:1]) if self.given else self

    @property
    def key(self) -> str:
        """The last word, which survives most ways of splitting a name."""
        return self.surname.rpartition(" ")[2]


class Authors(NamedTuple):
    people: tuple[Name, ...] = ()
    group: str = ""  # the first word of a collaboration's name, if it leads the list
    more: bool | None = False  # "et al."; None where the list may or may not be whole
    end: int = 0  # where the list ends in the text


def read(text: str) -> list[Authors]:
    """The best reading of plain text, then any other that is as likely: "Malcolm S. Longair", "Haxton W. Nature"."""
    tokens = list(_TOKEN.finditer(text))
    shapes = "".join(map(_shape, map(re.Match.group, tokens)))
    group, start = "", 0
    if found := _GROUP.match(shapes):
        group, start = group_key(text[: tokens[found.end() - 1].end()]), found.end()
    lists = [_names(style, shapes, start, tokens) for style in _STYLES]
    lists = sorted((each for each in lists if each[0]), key=lambda each: -each[1])
    if not lists and not group and (found := _UNPUNCTUATED.match(shapes) or _ONE_WORD.match(shapes)):
        lists = [([found], found.end())]
    readings: dict[str, Authors] = {}
    for names, end in lists or [([], start)]:
        if readings and (len(lists[0][0]) > 1 or names[0].re is _BARE):
            break
        end, more = _end_of_list(shapes, end, is_inverted=bool(names) and names[0].re is _INVERTED)
        people = tuple(_name(name, tokens) for name in names)
        reading = Authors(people, group, more, tokens[end - 1].end() if end else 0)
        readings.setdefault(people[0].key if people else "", reading)
    return [*list(readings.values())[:2], *_shorter_readings(lists, tokens)]


def _shorter_readings(lists: list[tuple[list[re.Match[str]], int]], tokens: list[re.Match[str]]) -> list[Authors]:
    """The readings in which what was taken for the end of the list is the start of the title."""
    if not lists:
        return []
    names, end = lists[0]
    first, shapes = names[0], names[0].string
    if first.re is _INVERTED:
        # The first year may be in the title.
        is_doubtful = shapes.count("Y") > 1 and (rest := _UP_TO_YEAR.match(shapes, end)) and "W" in rest[0]
        return [Authors(tuple(_name(name, tokens) for name in names), end=tokens[end - 1].end())] if is_doubtful else []
    if first.re is _INVERTED_IN_FULL and len(names) == 1 and not first["given"].strip("W"):
        # "Lane, Venice (1973)"
        return [Authors((Name(_name(first, tokens).surname, ""),), end=tokens[first.end("surname") - 1].end())]
    if 1 < len(names) <= 3 and not names[1]["given"].strip("W") and "&" not in shapes[:end]:
        # "Marco Boschini, Le Minere della Pittura, Venezia"
        return [Authors((_name(first, tokens),), end=tokens[first.end() - 1].end())]
    return []


def _end_of_list(shapes: str, end: int, is_inverted: bool) -> tuple[int, bool | None]:
    """Where the list ends, after any "et al." or collaboration, and the value of `Authors.more`."""
    more: bool | None = False
    if others := _OTHERS.match(shapes, end):
        end, more = others.end(), True
    if trailing := _GROUP.match(shapes, _after_separator(shapes, end)):
        end = trailing.end()
    # A damaged name ends the list early, though the year still shows where the names stop.
    if is_inverted and (rest := _UP_TO_YEAR.match(shapes, end)):
        return rest.end(), more or None
    return end, more


@lru_cache(maxsize=50_000)
def of_record(author: str) -> Name | str:
    """A catalogue's "Surname, Given" or "Given Surname"; for a collaboration, the first word of its name."""
    text = plain(author)
    surname, comma, given = text.partition(",")
    parts = words(surname) or surname.lower().split()
    if (_GROUP_WORDS if comma else _GROUP_WORDS | _BODIES).intersection(words(text)):
        return group_key(text)
    parts = [part for part in parts if part not in ("jr", "sr", "ii", "iii")] or parts
    if not comma and len(parts) > 1:
        return Name(parts[-1], parts[0][0])
    return Name(" ".join(parts), given.strip()[:1].lower())


def group_key(name: str) -> str:
    """Returns the first word of a collaboration's name, by which it is compared."""
    return next(iter(words(name)), "")


def alike(one: str, other: str) -> bool:
    """Returns whether surnames differ only by a slip, a transliteration, spacing, or one part of a double name."""
    parts, other_parts = one.split(), other.split()
    if any(len(part) > 3 and part in other_parts for part in parts):
        return True
    one, other = "".join(parts), "".join(other_parts)
    shorter = min(len(one), len(other))
    if shorter < 3 or len(one + other) < 7:
        return one == other
    slips = 1 if shorter < 8 else 2
    return OSA.distance(one, other, score_cutoff=slips) <= slips or (
        shorter > 3 and (one.endswith(other) or other.endswith(one))
    )


@lru_cache(maxsize=50_000)
def _shape(token: str) -> str:
    if token in _SHAPES:
        return _SHAPES[token]
    if token.isdigit():
        return "Y" if len(token) == 4 and token[:2] in ("18", "19", "20") else "0"
    if _ET_AL.match(token):
        return "E"
    if not token[0].isalpha():
        return "x"
    if token.lower() in _GROUP_WORDS:
        return "G"
    if token.islower():
        return "w"
    if token.endswith("."):
        return "I"
    if len(token) == 1 or (token[1] in ".- " and not token[-2].isalpha()):
        return "i"
    return "K" if token.isupper() and len(token.replace("-", "")) < 4 else "W"


def _after_separator(shapes: str, position: int) -> int:
    separator = _SEPARATOR.match(shapes, position)
    return separator.end() if separator else position


def _names(
    style: re.Pattern[str], shapes: str, end: int, tokens: list[re.Match[str]]
) -> tuple[list[re.Match[str]], int]:
    names: list[re.Match[str]] = []
    closed = False
    while True:
        start = _after_separator(shapes, end)
        last = "&" in shapes[end:start]
        # Some styles invert the first name only.
        found = style.match(shapes, start) or (_NATURAL.match(shapes, start) if names and last else None)
        if not found or (closed and not last) or (names and start == end and "," not in found[0]):
            break
        names.append(found)
        end, closed = found.end(), last
    if not closed and not _OTHERS.match(shapes, end) and not re.match(r"[,.:]?\(?Y|$", shapes[end : end + 3]):
        while len(names) > 1 and _may_be_journal(names[-1], names[0], tokens):
            names.pop()
    return names, names[-1].end() if names else end


def _may_be_journal(name: re.Match[str], first: re.Match[str], tokens: list[re.Match[str]]) -> bool:
    """Nature Physics, J. Geophys., Physical Review D and Astrophysical J. all look like names."""
    given = name["given"]
    before_number = bool(re.match(r",?0|\.W\.", name.string[name.end() : name.end() + 3]))
    if not given.strip("W"):
        return before_number or not given or not first["given"].startswith("W")
    if name.re is _NATURAL:
        return given == "I" and tokens[name.start()][0] == "J."
    return given[0] != first["given"][:1] or "." in name[0] or before_number


def _name(found: re.Match[str], tokens: list[re.Match[str]]) -> Name:
    start, end = found.span("surname")
    written = " ".join([token[0] for token in tokens[start:end]])
    given = tokens[found.start("given")][0] if found["given"] else ""
    is_spelt_out = found.re is _NATURAL and found["given"].startswith("W")
    return Name(_surname(written), given[:1].lower(), _surname(given) if is_spelt_out else "")


@lru_cache(maxsize=50_000)
def _surname(written: str) -> str:
    return " ".join(words(written)) or written.lower()
