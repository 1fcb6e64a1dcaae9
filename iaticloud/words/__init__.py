"""The forms of a word that a search for it should find: its other number, and its other spelling.

The forms come from rules, so a word that no dictionary has gets them too. A search does not say its language, so
the rules of all four apply, and some forms are no word at all. Those match nothing.
"""

from functools import lru_cache

from iaticloud.words.number import plurals, singulars
from iaticloud.words.spelling import other_spellings

LONGEST_WORD = 24
# Solr's tokenizer cuts what is longer than 255 characters, and all forms of a word travel as one token.
MOST_FORMS = 9
# Letters are not otherwise found inside a code, such as KLMP2.
_ALSO_WRITTEN = {"covid": ["covid19"]}


@lru_cache(maxsize=4096)
def forms(word: str) -> tuple[str, ...]:
    """The word, then its other forms. `word` is folded, as `solr.analysis.words` gives it."""
    if not (word.isascii() and word.isalpha()) or len(word) > LONGEST_WORD:
        return (word,)
    its_singulars = singulars(word)
    found = [word, *_ALSO_WRITTEN.get(word, ()), *its_singulars, *plurals(word)]
    for base in (word, *its_singulars):
        for respelled in other_spellings(base):
            found += [respelled, *plurals(respelled)]
    return tuple(dict.fromkeys(found))[:MOST_FORMS]
