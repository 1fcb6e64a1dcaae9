"""Streams the activities and organisations out of an IATI file, in flat memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from lxml import etree

from iaticloud.errors import Refused

PIECE_BYTES = 1 << 16
# An IATI element must begin this early, so that a large file of another kind is refused at once.
OPENING_BYTES = 1 << 20
LARGEST_RECORD_BYTES = 256 << 20
# In memory each takes over 100 bytes, however few it has in the file. 50,000 full transactions have 3 million.
MOST_RECORD_MARKS = 8_000_000
# lxml takes time in the square of an element's attributes, and copies the root's namespaces onto every record.
MOST_ATTRIBUTES = 1000
MOST_NAMESPACE_CHARACTERS = 4000

RECORD_KINDS = {"iati-activity": "activity", "iati-organisation": "organisation"}
FILE_KINDS = {"iati-activities": "activity", "iati-organisations": "organisation"}
# Without `huge_tree`, libxml2 refuses nesting beyond 256 levels and a text beyond 10 MB.
SAFE_PARSING = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}

# XML allows nothing before the declaration, yet publishers' templates leave blank lines there.
_LEADING_SPACE = re.compile(rb"(\xff\xfe)((?:\s\0)*)|(\xfe\xff)((?:\0\s)*)|(\xef\xbb\xbf|)(\s*)")
# .NET writes this label into strings that are then saved as UTF-8. In real UTF-16 these bytes would not match.
_FALSE_UTF_16_LABEL = re.compile(rb"""\A(<\?xml[^>]*encoding=["'])utf-16""", re.IGNORECASE)
_DECLARATION = re.compile(rb"[^<]*(<\?xml[^>]*>)?")
_OTHER_FORMATS = {
    b"PK\x03\x04": "a ZIP archive or a spreadsheet",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"%PDF": "a PDF document",
    b"\x1f\x8b": "gzip-compressed",
    b"{": "JSON",
}
_OTHER_ROOTS = {"html": "an HTML page", "workbook": "a spreadsheet"}
_CROWDED = etree.XPath(f"descendant-or-self::*[@*[{MOST_ATTRIBUTES + 1}]][1]")
# A tag with too many attributes, of five bytes or more each, covers at least one whole stretch of this length.
_STRETCH_BYTES = 2048
_LAST_EXACT_LINE = 65535
_SCHEMA_NAMESPACES = ("", "http://www.w3.org/2001/XMLSchema", "http://www.w3.org/2001/XMLSchema-instance")


class UnreadableFile(Refused):
    """A file that is not IATI XML, is broken, or is past a limit."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def local_name(element: etree._Element) -> str:
    """An element's tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def line_of(element: etree._Element) -> int:
    """The line on which an element starts."""
    line = element.sourceline or 0
    if line > _LAST_EXACT_LINE:
        # Beyond that line libxml2 answers with the line on which the next text ends.
        next_text = element.text if element.text or len(element) else element.tail
        return line - (next_text or "").count("\n")
    if line in (0, _LAST_EXACT_LINE) and (parent := element.getparent()) is not None:
        return line_of(parent)
    return line


def slices(content: bytes, size: int) -> Iterator[bytes]:
    """The content in pieces of a size."""
    return (content[start : start + size] for start in range(0, len(content), size))


def _has_stretch_without_tag(piece: bytes) -> bool:
    return any(piece.find(b"<", start, start + _STRETCH_BYTES) < 0 for start in range(0, len(piece), _STRETCH_BYTES))


def check_size(size: int, marks: int) -> None:
    """Refuse a record with too many bytes, or too many tags and attributes."""
    if size > LARGEST_RECORD_BYTES:
        raise UnreadableFile(f"One activity is larger than the limit of {LARGEST_RECORD_BYTES >> 20} MB.")
    if marks > MOST_RECORD_MARKS:
        raise UnreadableFile(f"One activity has more than the limit of {MOST_RECORD_MARKS:,} tags and attributes.")


def check_entities(element: etree._Element) -> None:
    """Refuse a file that declares entities."""
    declarations = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise UnreadableFile("The file declares XML entities, which are never expanded.")


def check_namespaces(container: etree._Element | None) -> None:
    """Refuse a root whose namespace declarations are too long."""
    declared = {} if container is None else container.nsmap
    if sum(len(f' xmlns:{prefix}="{name}"') for prefix, name in declared.items()) > MOST_NAMESPACE_CHARACTERS:
        raise UnreadableFile(
            f"The file's namespace declarations are longer than the limit of {MOST_NAMESPACE_CHARACTERS:,} characters."
        )


def check_format(opening: bytes) -> None:
    """Refuse a file that is empty, or that begins as another format does."""
    if not opening:
        raise UnreadableFile("The file is empty.")
    for signature, description in _OTHER_FORMATS.items():
        if opening.startswith(signature):
            raise UnreadableFile(f"The file is {description}, not IATI XML.")


def malformed(error: etree.XMLSyntaxError, skipped_lines: int = 0, verdict: str = "") -> UnreadableFile:
    """The refusal of a file that the parser could not read, with the cause in plain words."""
    line = (error.lineno or 1) + skipped_lines
    cause = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
    if cause == "xmlParseEntityRef: no name" or cause.startswith("EntityRef: expecting"):
        cause = "a bare & must be written as &amp;"
    elif cause.startswith("Excessive depth"):
        cause = "elements are nested deeper than the limit of 256"
    elif re.search("Text node too long|Buffer size limit|AttValue length", cause, re.I):
        verdict, cause = "The file is past a limit", "one text or tag is longer than 10 MB"
    return UnreadableFile(f"{verdict or 'The file is not well-formed XML'}: {cause} (line {line}).", line)


class IatiFile:
    """Iterating yields each record's kind and element, which is emptied as soon as the next is asked for."""

    def __init__(self, stream: IO[bytes]) -> None:
        opening = stream.read(OPENING_BYTES)
        match = _LEADING_SPACE.match(opening)
        assert match  # the last alternative matches anything
        mark, space = (group for group in match.groups() if group is not None)
        self.skipped_lines = space.count(b"\n")
        self._opening = mark + _FALSE_UTF_16_LABEL.sub(rb"\1UTF-8", opening[match.end() :])
        self._stream = stream
        container = self._first_iati_element()
        self.kind = (FILE_KINDS | RECORD_KINDS)[local_name(container)]
        self.version = (container.get("version") or "").strip()
        self.generated = container.get("generated-datetime") or ""
        self.strays: list[tuple[int, str]] = []  # line and name of each element that is no record
        self.namespaces: set[str] = set()  # of the publisher's extensions

    @property
    def declaration(self) -> bytes:
        """The bytes that say how the file is encoded."""
        return next(_DECLARATION.finditer(self._opening))[0]

    def pieces(self) -> Iterator[bytes]:
        """The file's bytes, a piece at a time."""
        return chain(slices(self._opening, PIECE_BYTES), iter(lambda: self._stream.read(PIECE_BYTES), b""))

    def _first_iati_element(self) -> etree._Element:
        check_format(self._opening)
        parser = etree.XMLPullParser(events=("start",), **SAFE_PARSING)
        root, fault = "", None
        for piece in slices(self._opening, 1024):
            try:
                parser.feed(piece)
            except etree.XMLSyntaxError as error:
                fault = error
            for _, element in parser.read_events():
                root = root or local_name(element)
                check_entities(element)
                if local_name(element) in FILE_KINDS | RECORD_KINDS:
                    return element
            if fault or root.lower() in _OTHER_ROOTS:
                break
        raise self._not_iati(root, fault)

    def _not_iati(self, root: str, fault: etree.XMLSyntaxError | None) -> UnreadableFile:
        """The refusal of a file whose opening has no IATI element, saying what the file is instead."""
        if not root and re.match(rb"\W*(!doctype\s+)?html", self._opening, re.I):
            root = "html"
        if root.lower() in _OTHER_ROOTS:
            return UnreadableFile(f"The file is {_OTHER_ROOTS[root.lower()]}, not IATI XML.")
        if fault:
            return malformed(fault, self.skipped_lines)
        if root:
            return UnreadableFile(f"The file is not IATI XML: its root element is <{root}>.")
        if self._stream.read(1):
            return UnreadableFile(f"No IATI element begins in the first {OPENING_BYTES >> 20} MB of the file.")
        return UnreadableFile("The file is not XML.")

    def __iter__(self) -> Iterator[tuple[str, etree._Element]]:
        return self.records(self.pieces())

    def records(self, pieces: Iterable[bytes]) -> Iterator[tuple[str, etree._Element]]:
        """Yields the records in these pieces of the file. Whoever leaves some out adds to `skipped_lines`."""
        # The limits are checked on the bytes, a piece at a time, as walking every element would be slow. `unread` and
        # `marks` count the bytes, and the tags and attributes, since the last record ended.
        # A file that declares entities has been refused. With resolving off, lxml would pass over an undeclared one.
        options = SAFE_PARSING | {"resolve_entities": "internal"}
        parser = etree.XMLPullParser(("end", "start-ns"), tag=[f"{{*}}{tag}" for tag in RECORD_KINDS], **options)
        unread, marks, ending = 0, 0, b""
        may_be_crowded, checked_parent = False, None
        own_namespaces = set(_SCHEMA_NAMESPACES)
        try:
            for piece in pieces:
                parser.feed(piece)
                unread += len(piece)
                if unread > PIECE_BYTES:
                    marks += piece.count(b"<") + piece.count(b"=")
                has_long_tag = _has_stretch_without_tag(piece)
                may_be_crowded = may_be_crowded or has_long_tag
                ending = ending[-200:] + piece[-200:]
                for event, element in parser.read_events():
                    if event == "start-ns":
                        self.namespaces.add(element[1])
                        continue
                    unread = marks = 0
                    if may_be_crowded:
                        self._check_attributes(element)
                    if self.namespaces and element.getparent() is not checked_parent:
                        checked_parent = element.getparent()
                        check_namespaces(checked_parent)
                    own_namespaces.add(etree.QName(element).namespace)
                    yield RECORD_KINDS[local_name(element)], element
                    self._release(element)
                if not unread:
                    may_be_crowded = has_long_tag
                check_size(unread, marks)
        except etree.XMLSyntaxError as error:
            raise malformed(error, self.skipped_lines) from None
        try:
            root = parser.close()
        except etree.XMLSyntaxError as error:
            is_closed = re.search(rb"</iati-(activities|organisations)", ending.replace(b"\0", b""))
            raise malformed(error, self.skipped_lines, "" if is_closed else "The file is cut short") from None
        self.namespaces -= own_namespaces
        if local_name(root) in FILE_KINDS:
            self._note_strays(list(root))

    def _check_attributes(self, record: etree._Element) -> None:
        for element in _CROWDED(record):
            line = line_of(element) + self.skipped_lines
            raise UnreadableFile(
                f"An element has more than the limit of {MOST_ATTRIBUTES:,} attributes (line {line}).", line
            )

    def _release(self, element: etree._Element) -> None:
        element.clear()
        parent = element.getparent()
        if parent is not None and local_name(parent) in FILE_KINDS:
            earlier = list(element.itersiblings(preceding=True))
            self._note_strays(earlier)
            del parent[: len(earlier)]

    def _note_strays(self, elements: list[etree._Element]) -> None:
        self.strays += [
            (line_of(element) + self.skipped_lines, local_name(element))
            for element in elements
            if element.tag not in RECORD_KINDS and not element.tag.startswith("{")
        ]
