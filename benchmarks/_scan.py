"""The words of the corpus's titles and descriptions, read from the XML with none of the product's code."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from lxml import etree

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


def activities_by_word(folder: Path) -> dict[str, set[str]]:
    """The identifiers, in lower case, of the activities that use each word."""
    found = defaultdict(set)
    for path in sorted(folder.rglob("*.xml")):
        with suppress(etree.XMLSyntaxError):
            for activity in etree.parse(path).getroot().iterfind("iati-activity"):
                if identifier := activity.findtext("iati-identifier", "").strip().lower():
                    for word in _words_of(activity):
                        found[word].add(identifier)
    return dict(found)


def _words_of(activity: etree._Element) -> set[str]:
    text = " ".join(piece for element in activity.iterchildren("title", "description") for piece in element.itertext())
    return set(_WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text)).lower()))
