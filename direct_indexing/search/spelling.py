"""Suggests a spelling from the words that the activities hold."""

import re

from rapidfuzz.distance import OSA

from direct_indexing.search import asking
from solr.analysis import fold
from solr.fields import Document

# A word that the data has is taken for a slip only if a word one letter away is this many times as common.
TIMES_AS_COMMON = 3
MOST_WORDS = 12
_SHORTEST_WITH_TWO_SLIPS = 7
# Short words have too many neighbours. Parts of identifiers, wildcards and fields' names are left alone.
_WORD = re.compile(r"(?<![\w*?=])(?<!\w-)[^\W\d_]{4,40}(?![\w*?:-])")


def corrected(text: str, correct: str = "") -> str:
    """The text with its unknown words respelled, or else its rarest. Empty if there is nothing to respell.

    The words of `correct` are left as they are.
    """
    kept = _WORD.findall(fold(correct))
    words = [word for word in dict.fromkeys(map(fold, _WORD.findall(text))) if word not in kept]
    near = _near_words(words[:MOST_WORDS])
    best_spellings = {word: _best(word, near[word]) for word in near}
    better = {word: best for word, best in best_spellings.items() if best}
    if not better:
        return ""
    fewest_uses = min(near[word]["origFreq"] for word in better)
    better = {word: best for word, best in better.items() if near[word]["origFreq"] == fewest_uses}
    return _WORD.sub(lambda word: better.get(fold(word[0]), word[0]), text)


def _near_words(words: list[str]) -> dict[str, Document]:
    if not words:
        return {}
    asked = {
        "q": "-*:*",
        "rows": "0",
        "json.nl": "map",
        "spellcheck": "true",
        "spellcheck.q": " ".join(words),
        "spellcheck.count": "10",
        "spellcheck.alternativeTermCount": "10",
        "spellcheck.extendedResults": "true",
    }
    return asking.select("activity", asked).get("spellcheck", {}).get("suggestions", {})


def _best(word: str, near: Document) -> str:
    """The nearest, and of those the commonest. People seldom get the first letter wrong."""
    may_have_two_slips = not near["origFreq"] and len(word) >= _SHORTEST_WITH_TWO_SLIPS
    most_slips = 2 if may_have_two_slips else 1
    ranked = []
    for each in near.get("suggestion", ()):
        other, slips = each["word"], OSA.distance(word, each["word"])
        if 0 < slips <= most_slips and each["freq"] >= TIMES_AS_COMMON * near["origFreq"] and other.isalpha():
            ranked.append((slips, other[0] != word[0], -each["freq"], other))
    if not ranked:
        return ""
    return min(ranked)[-1]
