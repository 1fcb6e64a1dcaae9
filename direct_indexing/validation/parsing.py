"""Streams a file's records strictly. The indexer's reader forgives what it can, and a validator must not."""

from collections.abc import Iterator
from itertools import chain
from typing import IO

from lxml import etree

from direct_indexing.reading import files
from direct_indexing.reading.files import UnreadableFile
from direct_indexing.validation.findings import Element
from direct_indexing.validation.source import Source

# A file that declares entities is refused. With resolving off, lxml would pass over an undeclared one.
_OPTIONS = files.SAFE_PARSING | {"resolve_entities": "internal"}
_FIRST_LOOK_BYTES = 512


class _Nothing:
    """A parser's target that builds no tree."""

    def close(self) -> None:
        return None


class StrictFile:
    """A file whose root is known. Reading it raises `UnreadableFile` if it is not well-formed, or is past a limit."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._opening = stream.read(files.OPENING_BYTES)
        self.root = self._start_of_root()
        files.check_entities(self.root)
        files.check_namespaces(self.root)
        if len(self.root.attrib) > files.MOST_ATTRIBUTES:
            raise UnreadableFile(f"The root has more than the limit of {files.MOST_ATTRIBUTES:,} attributes.")
        self.source = Source(self._opening)
        self.source.add(self._opening)
        self.source.enter(self.root)
        self.strays: list[Element | str] = []  # what stands between the previous record and this one, or the end

    def _start_of_root(self) -> Element:
        files.check_format(self._opening)
        parser = etree.XMLPullParser(("start",), **files.SAFE_PARSING)
        try:
            for piece in self._opening_pieces(_FIRST_LOOK_BYTES):
                parser.feed(piece)
                for _, root in parser.read_events():
                    return root
            if len(self._opening) == files.OPENING_BYTES:
                raise UnreadableFile(f"No element begins in the first {files.OPENING_BYTES >> 20} MB of the file.")
            return parser.close()
        except etree.XMLSyntaxError as error:
            raise files.malformed(error) from None

    def _opening_pieces(self, size: int) -> Iterator[bytes]:
        return (self._opening[start : start + size] for start in range(0, len(self._opening), size))

    def _later_pieces(self) -> Iterator[bytes]:
        return iter(lambda: self._stream.read(files.PIECE_BYTES), b"")

    def read_to_end(self) -> None:
        """Only see that the file is well-formed."""
        parser = etree.XMLParser(target=_Nothing(), **_OPTIONS)
        try:
            for piece in chain(self._opening_pieces(files.PIECE_BYTES), self._later_pieces()):
                parser.feed(piece)
            _close(parser)
        except etree.XMLSyntaxError as error:
            raise files.malformed(error) from None

    def records(self, tag: str) -> Iterator[Element]:
        """Yields each record, with `source` at its start. It is emptied as soon as the next is asked for."""
        parser = etree.XMLPullParser(("end",), tag=tag, **_OPTIONS)
        size = marks = 0
        nested = 0  # records inside this record, which the schema check reports
        passing = 0  # the start tags of the record before, and of those nested in it
        root = None
        try:
            for piece in chain(self._opening_pieces(files.PIECE_BYTES), map(self._kept, self._later_pieces())):
                parser.feed(piece)
                size += len(piece)
                if size > files.PIECE_BYTES:
                    marks += piece.count(b"<") + piece.count(b"=")
                for _, record in parser.read_events():
                    if next(record.iterancestors(tag), None) is not None:
                        nested += 1
                        continue
                    size = marks = 0
                    root = record.getroottree().getroot()
                    self.source.enter(record, passing)
                    self.strays = _take_strays(record.getparent(), record, tag)
                    yield record
                    passing, nested = nested + 1, 0
                    self.source.leave()
                    record.clear(keep_tail=True)
                files.check_size(size, marks)
            _close(parser)
        except etree.XMLSyntaxError as error:
            raise files.malformed(error) from None
        if root is not None:
            self.strays = _take_strays(root, None, tag)

    def _kept(self, piece: bytes) -> bytes:
        self.source.add(piece)
        return piece


def _close(parser: etree.XMLParser) -> None:
    """A prefix that was never declared is left to the schema check, as the official Validator leaves it."""
    try:
        parser.close()
    except etree.XMLSyntaxError:
        errors = parser.feed_error_log.filter_from_errors()
        if not errors or any(error.domain != etree.ErrorDomains.NAMESPACE for error in errors):
            raise


def _take_strays(parent: Element, until: Element | None, record_tag: str) -> list[Element | str]:
    """Remove what the parent holds before `until`, and return the elements and texts in it that are no records."""
    held: list[Element | str] = [parent.text or ""]
    parent.text = None
    for child in parent:
        if child is until:
            break
        if child.tag != record_tag:
            held.append(child)
        held.append(child.tail or "")
        parent.remove(child)
    return [each for each in held if not isinstance(each, str) or each.strip(" \t\r\n")]
