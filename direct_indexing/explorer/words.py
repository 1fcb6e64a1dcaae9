"""Reads a search box. Nothing in it is query syntax, so no text is a mistake."""

import re
import unicodedata

from solr.client import quoted

LONGEST_SEARCH = 300

_QUOTES = str.maketrans(dict.fromkeys("“”„«»", '"'))
_PHRASE_OR_WORD = re.compile(r'"([^"]*)"|([^\s"]+)')
_SEPARATORS = re.compile(r"[:/\\,;|+&]")
_START_OF_WORD = re.compile(r"[^\W_]{2,}\*")


def one_line(text: str) -> str:
    """Spaces stand for control characters. Letters are composed, as they are in the index."""
    composed = unicodedata.normalize("NFC", text)
    return " ".join("".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in composed).split())


def clauses(text: str) -> list[str]:
    """One for each word or quoted phrase. A match needs them all."""
    found = (
        _phrase(phrase) if phrase else _word(word)
        for phrase, word in _PHRASE_OR_WORD.findall(text.translate(_QUOTES))
        if word != "AND"
    )
    return list(dict.fromkeys(filter(None, found)))


def _phrase(text: str) -> str:
    return quoted(text) if any(map(str.isalnum, text)) else ""


def _word(word: str) -> str:
    if _START_OF_WORD.fullmatch(word):
        return word
    parts = list(filter(None, map(_phrase, _SEPARATORS.split(word))))
    if len(parts) < 2:
        return "".join(parts)
    # The index keeps 1,000 and a:b whole, but "water/sanitation" should also find the two words apart.
    return f"({quoted(word)} OR ({' AND '.join(parts)}))"
