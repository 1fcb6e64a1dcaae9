"""Finds a code in any letter case, or an address by its words, though Solr holds it only whole and as published."""

import re

from iaticloud.api.protocol import limits
from iaticloud.api.query.syntax import Term, unescaped
from solr.fields import Field

_IN_WORD = "a-zA-Z0-9\u00c0-\uffff"
_WORDS = re.compile(rf"[{_IN_WORD}*?]+")
_GAP = f"[^{_IN_WORD}]"
_WILDCARDS = {"*": ".*", "?": "."}


def pattern(field: Field, value: Term) -> str:
    """Solr's regular expression for a word or phrase. Nothing if the value is better looked up as it is."""
    text = unescaped(value.text)
    has_literal_wildcard = any(sign in text for sign in _WILDCARDS) and (value.form == "phrase" or text != value.text)
    if value.form == "pattern" or value.is_exact or len(text) > limits.PATTERN_CHARACTERS:
        return ""
    if field.loosely == "by word":
        if has_literal_wildcard:
            text = re.sub(r"[*?]", " ", text)
        return _run_of_words(text)
    if has_literal_wildcard or text.lower() == text.upper():
        return ""
    return f"/{_in_any_case(text)}/"


def _run_of_words(text: str) -> str:
    words = f"{_GAP}+".join(map(_in_any_case, _WORDS.findall(text)))
    if not words:
        return ""
    # Nothing stands before a whole address, and Solr is far quicker when it knows how a value starts.
    before = "" if "://" in text else f"(.*{_GAP})?"
    return f"/{before}{words}({_GAP}.*)?/"


def _in_any_case(text: str) -> str:
    return "".join(_WILDCARDS.get(character) or _either_case(character) for character in text)


def _either_case(character: str) -> str:
    if not character.isalnum():
        return "\\" + character
    cases = (each for each in (character, character.lower(), character.upper()) if len(each) == 1)
    return f"[{''.join(dict.fromkeys(cases))}]"
