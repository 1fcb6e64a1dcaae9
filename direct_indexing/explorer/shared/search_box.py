"""Reads a search box into a total's `q`. No text is a mistake: what makes no sense as an operator is passed over."""

import re
import unicodedata
from collections.abc import Iterator

from direct_indexing.search import quotes
from direct_indexing.search.meaning import has_words
from iaticloud.api.interface import terms

LONGEST_SEARCH = 300
DEEPEST_BRACKETS = 8

# A minus counts only at the start of a word, so that covid-19 and "water - sanitation" exclude nothing.
_MINUS = r"(?<![^\s(])[-\N{MINUS SIGN}](?=[^\s-])"
_TOKEN = re.compile(rf'(?P<minus>{_MINUS})|=?"[^"]*"|[()]|[^\s(){quotes.DOUBLE}]+')
_OPERATORS = {"AND": "AND", "&&": "AND", "OR": "OR", "||": "OR"}
_START_OF_WORD = re.compile(r"[\w-]*[^\W_]{2}\*")


def one_line(text: str) -> str:
    """Spaces stand for control characters. Letters are composed, as they are in the index."""
    composed = unicodedata.normalize("NFC", text)
    return " ".join("".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in composed).split())


def query(text: str) -> str:
    """The box's words, phrases, operators and brackets in the API's syntax. Empty if it has no words."""
    tokens = ("NOT" if token["minus"] else token[0] for token in _TOKEN.finditer(quotes.straightened(text)))
    return _until_closed(tokens, depth=0)


def _until_closed(tokens: Iterator[str], depth: int) -> str:
    written: list[str] = []
    operator = sign = ""
    for token in tokens:
        if token == ")" and depth:
            break
        if token in _OPERATORS:
            operator = _OPERATORS[token]
        elif token == "NOT":
            sign = "-"
        elif operand := _operand(token, tokens, depth):
            if written and operator:
                written.append(operator)
            written.append(sign + operand)
            operator = sign = ""
        else:
            sign = ""
    return " ".join(written)


def _operand(token: str, following: Iterator[str], depth: int) -> str:
    if token == "(" and depth < DEEPEST_BRACKETS:
        inside = _until_closed(following, depth + 1)
        return inside and f"({inside})"
    if not has_words(token):
        return ""
    if token.endswith('"'):
        exactly, phrase, _ = token.split('"')
        return exactly + terms.phrase(phrase.strip())
    if _START_OF_WORD.fullmatch(token):
        return terms.word(token.removesuffix("*")) + "*"
    return terms.word(token.lstrip("+" + quotes.OPENING_SINGLE))
