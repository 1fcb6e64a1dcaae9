"""Word documents. The XML is read directly, since reference managers write into controls that libraries skip."""

import io
import re
import zipfile
import zlib
from typing import NamedTuple

from lxml import etree

from reference_pipeline.parsing import lines, marks, sections
from reference_pipeline.parsing.footnotes import LONGEST_SHORT_FORM
from reference_pipeline.parsing.papers import Unreadable
from reference_pipeline.text.cleaning import without_label

LARGEST_PART_MB = 64
_PRINTED = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Text that was deleted or moved while changes were tracked, and text boxes, which float beside the list.
_UNPRINTED = ("{*}del", "{*}moveFrom", "{*}txbxContent")
_HEADING_STYLE = re.compile(r"(?i)heading|title|berschrift|titre|titolo|ttulo|kop")


class _Paragraph(NamedTuple):
    text: str
    is_heading: bool


def references(content: bytes) -> list[str]:
    """Returns the list under the document's heading; failing that its notes, or its paragraphs if they are a list."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            body = next(filter(re.compile(r"word/document\d*\.xml").fullmatch, archive.namelist()), "")
            if not body:
                raise Unreadable("It is an archive, but no Word document. Unpack it, or save it as .docx or PDF.")
            paragraphs = _paragraphs(_part(archive, body))
            return _under_headings(paragraphs) or _notes(archive) or _whole(paragraphs)
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, RuntimeError, ValueError) as error:
        raise Unreadable(f"It is a damaged Word document: {error}.") from None


def _part(archive: zipfile.ZipFile, name: str) -> etree._Element:
    if archive.getinfo(name).file_size > LARGEST_PART_MB << 20:
        raise Unreadable(f"Its text unpacks to more than {LARGEST_PART_MB} MB. Save the reference list by itself.")
    with archive.open(name) as part:
        # Its stated size bounds what is unpacked, even if it is untrue.
        root = etree.fromstring(part.read(LARGEST_PART_MB << 20), etree.XMLParser(resolve_entities=False))
    etree.strip_elements(root, *_UNPRINTED)
    return root


def _paragraphs(holder: etree._Element) -> list[_Paragraph]:
    found = []
    for paragraph in holder.iter("{*}p"):
        marked = paragraph.iter("{*}t", "{*}tab", "{*}br", "{*}cr", "{*}noBreakHyphen")
        text = "".join(_PRINTED.get(each.tag.rpartition("}")[2]) or each.text or "" for each in marked).strip()
        style = paragraph.find("{*}pPr/{*}pStyle")
        if without_label(text):
            found.append(_Paragraph(text, style is not None and bool(_HEADING_STYLE.search(" ".join(style.values())))))
    return found


def _under_headings(paragraphs: list[_Paragraph]) -> list[str]:
    lists: list[list[str]] = []
    is_in_list = False
    for text, is_heading in paragraphs:
        opening, _, rest = text.partition("\n")
        if sections.opens_list(opening):
            lists.append([rest] if rest else [])
            is_in_list = True
        elif sections.opens_back_matter(opening) or sections.is_caption(opening):
            is_in_list = False
        elif is_in_list and not sections.is_subheading(text):
            is_in_list = not is_heading or (marks.is_dated(text) and lines.starts_with_name(text))
            if is_in_list:
                lists[-1].append(text)
    return [entry for entries in map(_entries, lists) if sections.is_list(entries) for entry in entries]


def _entries(paragraphs: list[str]) -> list[str]:
    """A paragraph is a reference, unless the list was typed or pasted with a return at the end of each line."""
    if len(list(filter(lines.tells_when, paragraphs))) < 0.8 * len(paragraphs):
        return lines.references("\n".join(paragraphs))
    return [
        entry for text in paragraphs for entry in (lines.references(text) if "\n" in text else [without_label(text)])
    ]


def _notes(archive: zipfile.ZipFile) -> list[str]:
    """The footnotes and endnotes, without those that are only remarks."""
    names = [name for name in ("word/footnotes.xml", "word/endnotes.xml") if name in archive.namelist()]
    notes = [note for name in names for note in _part(archive, name).iterchildren("{*}footnote", "{*}endnote")]
    texts = [" ".join(paragraph.text for paragraph in _paragraphs(note)) for note in notes]
    if not any(map(marks.is_dated, texts)):
        return []
    return [text for text in texts if text and (marks.is_dated(text) or len(text) <= LONGEST_SHORT_FORM)]


def _whole(paragraphs: list[_Paragraph]) -> list[str]:
    body = "\n".join(text for text, is_heading in paragraphs if not is_heading or sections.opens_back_matter(text))
    entries = _entries(sections.before_back_matter(body).split("\n"))
    return entries if lines.is_bare_list(entries) else []
