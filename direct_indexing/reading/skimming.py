"""Keeps from the parser those activities of a large file whose bytes are as they were in its last version.

A file is cut into passages, each of which ends with an activity's end tag. If the parser finds that a passage holds one
whole activity and nothing else, the passage's digest goes into the file's outline, with a summary of the activity. When
the same bytes next stand between two activities, under the same declarations, they can only mean the same.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lxml import etree

from direct_indexing.reading.files import FILE_KINDS, PIECE_BYTES, IatiFile, local_name, slices
from direct_indexing.reading.records import READER_VERSION

# A longer passage is not held in memory to be compared, so it is always parsed.
LONGEST_PASSAGE_BYTES = 8 << 20
_MOST_NAMESPACES = 50
_END_TAG = b"</iati-activity>"


class Summary(NamedTuple):
    """What tells whether the ledger has a record already."""

    kind: str
    identifier: str
    content_hash: str
    line: int


Outline = dict[str, Summary]  # by a passage's digest, with lines counted from the passage's start


class Skimmer:
    """Supplies a file's parser with pieces. Whoever takes the records calls `note` for each, before taking the next.

    `passes_over` is asked about each passage of the `earlier` outline, and returns whether it need not be parsed.
    """

    def __init__(self, file: IatiFile, earlier: Outline, passes_over: Callable[[Summary], bool]) -> None:
        self.outline: Outline = {}
        self._file = file
        self._earlier = earlier
        self._passes_over = passes_over
        self._noted: list[Summary | None] = []  # the records of the passage that is being parsed
        self._lines_before = file.skipped_lines
        # What decides the meaning of a passage. It is empty unless the parser stands right after a child of the root.
        self._declarations = b""

    def note(self, element: etree._Element, summary: Summary | None) -> None:
        """Take in a record that the parser has found. One without a summary is parsed every time."""
        self._noted.append(summary)
        self._declarations = self._declarations_after(element)

    def _declarations_after(self, record: etree._Element) -> bytes:
        file, root = self._file, record.getparent()
        if root is None or root.getparent() is not None or local_name(root) not in FILE_KINDS:
            return b""
        is_foreign = etree.QName(record).namespace != etree.QName(root).namespace
        if is_foreign or root.getroottree().docinfo.doctype or len(file.namespaces) > _MOST_NAMESPACES:
            return b""
        return repr((READER_VERSION, file.declaration, file.version, root.nsmap, sorted(file.namespaces))).encode()

    def pieces(self) -> Iterator[bytes]:
        """Yields the file's bytes, without the passages that are passed over."""
        for passage in _passages(self._file.pieces()):
            digest = self._digest(passage)
            lines = passage.count(b"\n")
            known = self._earlier.get(digest)
            if known and self._passes_over(known._replace(line=self._lines_before + known.line)):
                self.outline[digest] = known
                self._file.skipped_lines += lines
            else:
                yield from self._parsed(passage, digest)
            self._lines_before += lines

    def _digest(self, passage: bytes) -> str:
        if not self._declarations:
            return ""
        return hashlib.sha1(self._declarations + passage).hexdigest()

    def _parsed(self, passage: bytes, digest: str) -> Iterator[bytes]:
        self._noted.clear()
        oddities = self._oddities()
        # The end goes by itself, which shows whether it closes a record. It might stand in a comment.
        yield from slices(passage[: -len(_END_TAG)], PIECE_BYTES)
        self._declarations = b""
        yield passage[-len(_END_TAG) :]
        if not passage.endswith(_END_TAG):
            self._declarations = b""
        is_one_record = digest and self._declarations and len(self._noted) == 1
        if is_one_record and self._oddities() == oddities:
            [summary] = self._noted
            if summary:
                self.outline[digest] = summary._replace(line=summary.line - self._lines_before)

    def _oddities(self) -> int:
        """These are reported for the whole file, so a passage that adds one must be parsed each time."""
        return len(self._file.strays) + len(self._file.namespaces)


def _passages(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes, cut after each end tag, and wherever there has been none for too long."""
    held = bytearray()
    for piece in pieces:
        start = max(len(held) - len(_END_TAG), 0)
        held += piece
        while (found := held.find(_END_TAG, start)) >= 0:
            end, start = found + len(_END_TAG), 0
            yield bytes(held[:end])
            del held[:end]
        if len(held) > LONGEST_PASSAGE_BYTES:
            yield bytes(held)
            held.clear()
    yield bytes(held)
