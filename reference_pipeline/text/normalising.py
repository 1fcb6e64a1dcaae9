"""Brings citations and records to the same plain words and numbers."""

import re
import unicodedata
from itertools import product
from typing import NamedTuple

from reference_pipeline.text.cleaning import unescape

STOP_WORDS = frozenset(
    "the of and in on for an to with from at by as its de des der du la le les und fur et di della y".split()
)
# Up to 59, without L and LI, which are more often a letter and lithium.
ROMAN_NUMERALS = {
    tens + units: str(value)
    for value, (tens, units) in enumerate(
        product(",x,xx,xxx,xl,l".split(","), ",i,ii,iii,iv,v,vi,vii,viii,ix".split(","))
    )
    if tens + units not in ("", "l", "li")
}

_TAG = re.compile(r"</?[A-Za-z][\w:]{0,20}(?: [\w:]+=[^<>]{0,200})?/?>")
_LATEX_LETTER = re.compile(r"\\(ss|ae|oe|[oOlLij])(?![A-Za-z]) ?")
_LATEX_MARKUP = re.compile(r"\\(?:[`'\"^~=.]|(?:[cvuHkrdb]|text\w\w|emph|math\w\w|it|bf|em|rm)(?![A-Za-z]) ?)|[{}$\\]")
_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]")
# Letters that Unicode does not decompose, and typographic punctuation.
_PLAIN = str.maketrans(
    dict(zip("øØłŁđĐðıȷ‐‑‒–—―−‘’“”„«»", 'oOlLdDdij-------\'\'"""""', strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "þ": "th", "´": "", "¨": "", "ˇ": "", "˜": ""}
)
# Text from a PDF has accents beside their letters, often with spaces: "M ¨ uller".
_DETACHED_ACCENT = re.compile(
    r"(?<=[^\W\d_])(?: ?[´¨ˇ˜ˆ¸˘˝˚˙¯˛]| [\u0300-\u036f])"
    r"(?:(?<= .) | (?!(?:and|et|de|van|in|of)\b))?(?=[a-zıȷ])|[ˆ¸˘˝˙¯˛]"
)
_ACCENT = re.compile("[´¨ˇ˜ˆ¸˘˝˚˙¯˛\u0300-\u036f]")
_GRAVE_ACCENT = re.compile(r"(?<=[a-z])(?:` ?| ` )(?=[aeiou])")
# Scanning leaves spaces around the apostrophe of "l'arte".
_ELISION = re.compile(r"\b(l|d|un|qu|(?:de|ne|a|da|su)ll)(?: ' ?|' )| ' ")
_JOINER = re.compile(r"['&](?<=\w.)(?=\w)")
_GLUED = re.compile(r"\d(?<=[a-z]{3}\d)")
_WORD = re.compile(r"[^\W_]+")
_NOT_DIGIT = re.compile(r"[^0-9]")
_NOT_LETTER = re.compile(r"[^a-z]")


class Number(NamedTuple):
    """A volume or page: L17 is ("17", "l"), and e008 is ("8", "e")."""

    digits: str
    letters: str = ""


def plain(text: str) -> str:
    """Returns the text without markup and accents, in its own letter case."""
    text = unescape(text)
    if "<" in text:
        text = _TAG.sub("", text)
    if "\\" in text or "{" in text or "$" in text:
        text = _LATEX_MARKUP.sub("", _LATEX_LETTER.sub(r"\1", text))
    if "`" in text:
        text = _GRAVE_ACCENT.sub("", text)
    if not text.isascii():
        if _ACCENT.search(text):
            text = _DETACHED_ACCENT.sub("", text)
        text = _MARKS.sub("", unicodedata.normalize("NFKD", text.translate(_PLAIN)))
    return text.replace("~", " ")


def spaced(text: str) -> str:
    """Returns the text in lower case, spaced so that O'Shea and A&A are one word each, and PASP125 is two."""
    if " '" in text or "' " in text:
        text = _ELISION.sub(r"\1", text.lower())
    if "'" in text or "&" in text:
        text = _JOINER.sub("", text)
    return _GLUED.sub(r" \g<0>", text.lower())


def words(text: str) -> list[str]:
    """The lower-case words of plain text that carry meaning."""
    return [word for word in _WORD.findall(spaced(text)) if word not in STOP_WORDS]


def number(text: str) -> Number:
    """Splits a volume or page into its digits, without leading zeros, and its letters."""
    if text.isascii() and text.isdigit():
        return Number(text.lstrip("0") or "0")
    return Number(_NOT_DIGIT.sub("", text).lstrip("0"), _NOT_LETTER.sub("", text.lower()))
