"""The other ways in which a word or a phrase may have been published."""

import re
from itertools import pairwise

from iaticloud.words import forms
from solr.analysis import EITHER, ZERO_WIDTH_SPACES, words

# A name and its number: covid19, SDG5. Other mixtures of letters and digits are codes, with one way to write them.
_NUMBERED = re.compile(r"([a-z]{2,})(\d{1,4})")


def other_wordings(text: str) -> list[str]:
    """Phrases for Solr's query analyser that match the text in any of its forms. Empty if it has only one."""
    typed = words(text)
    unbroken = words(re.sub(f"[{ZERO_WIDTH_SPACES}]", "", text))
    spacings = (typed, unbroken, _numbers_apart(typed), _numbers_attached(typed))
    wordings = dict.fromkeys(" ".join(EITHER.join(forms(word)) for word in spacing) for spacing in spacings)
    if list(wordings) == [" ".join(typed)]:
        return []
    return list(wordings)


def run_together(first: str, second: str) -> str:
    """`covid19` for `covid` and `19`. Empty for neighbours that are not a name and its number."""
    match = _NUMBERED.fullmatch(first + second)
    if match and match[1] == first:
        return match[0]
    return ""


def _numbers_apart(typed: list[str]) -> list[str]:
    apart: list[str] = []
    for word in typed:
        match = _NUMBERED.fullmatch(word)
        apart += match.groups() if match else [word]
    return apart


def _numbers_attached(typed: list[str]) -> list[str]:
    attached = typed[:1]
    for previous, word in pairwise(typed):
        if whole := run_together(previous, word):
            attached[-1] = whole
        else:
            attached.append(word)
    return attached
