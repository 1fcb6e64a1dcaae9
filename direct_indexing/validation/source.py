"""Finds the true line of an element or attribute in the file's own text.

libxml2 gives the line on which a start tag ends, only estimates lines past 65,535, and takes no lone carriage return
for the end of a line. So the text of the present record is kept, and an element is found by counting start tags.
"""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from direct_indexing.reading.files import line_of, local_name
from direct_indexing.standard.nodes import LANGUAGE_ATTRIBUTE
from direct_indexing.validation.findings import Element, Place, Spot, clipped

_NOT_ELEMENTS = r"!--.*?-->|!\[CDATA\[.*?]]>|\?.*?\?>"
_ATTRIBUTE = re.compile(r"""\s++([^\s=>]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")
_UTF_16_OPENINGS = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16", b"<\0": "utf-16-le", b"\0<": "utf-16-be"}

# An offset in the kept text, its line, and the offset at which that line begins.
Mark = tuple[int, int, int]


@lru_cache(maxsize=256)
def _start_tags(name: str, among_comments: bool) -> re.Pattern[str]:
    """A match with a group is a start tag. Looking out for comments and their like is three times slower."""
    if not among_comments:
        return re.compile(rf"<{re.escape(name)}([\s/>])")
    return re.compile(rf"<(?:({re.escape(name)})[\s/>]|{_NOT_ELEMENTS})", re.DOTALL)


def _last_opening(text: str, sign: str) -> int:
    """The offset of the last `<` that has this sign after it, or -1. A search for one rare character is fastest."""
    offset = text.rfind(sign)
    while offset > 0 and text[offset - 1] != "<":
        offset = text.rfind(sign, 0, offset)
    return max(offset - 1, -1)


def written_name(element: Element) -> str:
    """Returns an element's name as the file has it, with any prefix."""
    tag = element.tag
    if tag[0] != "{":
        return tag
    if element.prefix:
        return f"{element.prefix}:{local_name(element)}"
    return local_name(element)


def text_of(element: Element) -> str:
    """Returns all the text inside an element, untrimmed."""
    if len(element):
        return "".join(map(str, element.itertext()))
    return element.text or ""


def value_at(spot: Spot) -> str:
    """Returns an attribute's value or an element's text."""
    element, attribute = spot
    if attribute:
        return element.get(attribute, "")
    return text_of(element)


class Source:
    """The text of a file from the start of the present scope, which is the root and then each record in turn."""

    def __init__(self, opening: bytes) -> None:
        # Markup and line ends are ASCII, so UTF-8 will do for every encoding of one byte to a letter.
        decoder = codecs.getincrementaldecoder(_UTF_16_OPENINGS.get(opening[:2], "utf-8-sig"))("replace")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._text = ""
        self._last_comment = -1  # the offset of the last comment, CDATA section or instruction in the text
        self._arrived: list[str] = []
        self._start: Mark = (0, 1, 0)
        self._scope: Element | None = None
        self._marks: dict[str, dict[Element, Mark]] = {}
        self._paths: dict[Element, str] = {}
        self._attribute_marks: dict[Mark, dict[str, Mark]] = {}

    def add(self, piece: bytes) -> None:
        """Keep the next piece of the file."""
        self._arrived.append(self._decoder.decode(piece))

    def enter(self, scope: Element, passing: int = 0) -> None:
        """Move on to the next start tag with this element's name, after passing that many others."""
        offset, line, line_start = self._start
        if self._arrived:
            self._text = "".join([self._text[offset:], *self._arrived])
            self._start = (0, line, line_start - offset)
            self._arrived.clear()
            self._last_comment = max(_last_opening(self._text, "!"), _last_opening(self._text, "?"))
        self._start = next(islice(self._find(written_name(scope)), passing, None), self._start)
        self._scope = scope
        self._attribute_marks.clear()

    def leave(self) -> None:
        """Let go of the scope's elements. lxml frees a record much faster when Python holds none of them."""
        self._marks.clear()
        self._paths.clear()

    def place(self, spot: Spot) -> Place:
        """Returns the place of a spot in the present scope."""
        element, attribute = spot
        name = written_name(element)
        mark = self._mark_of(element, name)
        path = f"{self._path_of(element.getparent())}/{name}"
        value = ""
        if attribute or not len(element):
            value = clipped(value_at(spot))
        if attribute:
            attribute = attribute.replace(LANGUAGE_ATTRIBUTE, "xml:lang")
            path += f"/@{attribute}"
        path = sys.intern(path)
        if mark is None:
            return Place(line_of(element), 1, path, value)
        offset, line, line_start = self._attribute_mark(mark, name, attribute) if attribute else mark
        return Place(line, offset - line_start + 1, path, value)

    def _path_of(self, element: Element | None) -> str:
        if element is None:
            return ""
        if element not in self._paths:
            self._paths[element] = f"{self._path_of(element.getparent())}/{written_name(element)}"
        return self._paths[element]

    def _mark_of(self, element: Element, name: str) -> Mark | None:
        assert self._scope is not None
        if element is self._scope:
            return self._start
        if name not in self._marks:
            namesakes = self._scope.iter(f"{{*}}{local_name(element)}")
            prefix = element.prefix
            alike = (namesake for namesake in namesakes if namesake.prefix == prefix)
            self._marks[name] = dict(zip(alike, self._find(name), strict=False))
        return self._marks[name].get(element)

    def _find(self, name: str) -> Iterator[Mark]:
        mark = self._start
        for match in _start_tags(name, self._last_comment >= mark[0]).finditer(self._text, mark[0]):
            if match.lastindex:
                mark = self._moved(mark, match.start())
                yield mark

    def _moved(self, mark: Mark, target: int) -> Mark:
        offset, line, line_start = mark
        if line_ends := self._text.count("\n", offset, target):
            return target, line + line_ends, self._text.rfind("\n", offset, target) + 1
        return target, line, line_start

    def _attribute_mark(self, tag: Mark, name: str, attribute: str) -> Mark:
        if tag not in self._attribute_marks:
            self._attribute_marks[tag] = dict(self._attributes_of(tag, name))
        return self._attribute_marks[tag].get(attribute, tag)

    def _attributes_of(self, tag: Mark, name: str) -> Iterator[tuple[str, Mark]]:
        mark, offset = tag, tag[0] + len(name) + 1
        while match := _ATTRIBUTE.match(self._text, offset):
            mark, offset = self._moved(mark, match.start(1)), match.end()
            yield match[1], mark
