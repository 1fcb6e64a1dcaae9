"""The text of a narrative that holds markup, whether as elements or as HTML that was escaped into it."""

import html
import re
from html.entities import html5

from lxml import etree

# These style a part of a line, which may be a part of a word. Any other element stands between words.
_INLINE = frozenset("a abbr b big code em font i mark s small span strike strong sub sup u wbr".split())
_BLOCKS = frozenset(
    """
    article blockquote body br caption center col colgroup dd div dl dt figcaption figure h1 h2 h3 h4 h5 h6 head hr
    html img li meta ol p pre section table tbody td tfoot th thead tr ul
    """.split()
)
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
# A tag has no loose words, so "a <b and c> d" is text. Word processors add names with a prefix, such as o:p.
_TAG = re.compile(rf"</?(?P<name>[a-z][a-z\d]*+(?::[a-z]++)?)(?:{_ATTRIBUTE})*+\s*+/?>", re.IGNORECASE)
_UNSEEN = re.compile(r"<!--[^<>]*+(?:<(?!!--)[^<>]*+|(?<!--)>[^<>]*+)*+>|<style\b[^<>]*+>[^<]*+</style>", re.I)
# Only with its semicolon: a browser would read "&copy=1" in an address as a copyright sign.
_ENTITY = re.compile(r"&(?:amp;)*+(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z][A-Za-z\d]{1,31};)?")
# Stands where a tag parts two words. XML cannot hold it, so no publisher wrote it.
_BREAK = "\0"
_BREAK_BETWEEN_WORDS = re.compile(r"(?<=[^\s\0])\0++(?=\S)")


def text_of(element: etree._Element) -> str:
    """The text inside an element that has children, with a blank wherever one of them parts two words."""
    return _with_blanks(_marked_text(element))


def without_html(text: str) -> str:
    """What a browser would show of escaped HTML. Other text, such as `<5 years` or `<name>`, stays as it is."""
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    if "<" in text:
        text = _with_blanks(_TAG.sub(_in_place_of_tag, _UNSEEN.sub(_BREAK, text)))
    return text


def _marked_text(element: etree._Element) -> str:
    pieces = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str):  # not a comment
            edge = "" if child.tag.rpartition("}")[2].lower() in _INLINE else _BREAK
            pieces += [edge, _marked_text(child), edge]
        pieces.append(child.tail or "")
    return "".join(pieces)


def _character(entity: re.Match[str]) -> str:
    """Publishers' tools escape text again each time they save it, so `&amp;amp;eacute;` is one letter too."""
    name = entity[1] or ""
    if name.startswith("#") or name in html5:
        return html.unescape(f"&{name}")
    return f"&{name}"


def _in_place_of_tag(tag: re.Match[str]) -> str:
    name = tag["name"].lower()
    if name in _INLINE:
        return ""
    if name in _BLOCKS or ":" in name:
        return _BREAK
    return tag[0]


def _with_blanks(marked: str) -> str:
    return _BREAK_BETWEEN_WORDS.sub(" ", marked).replace(_BREAK, "")
