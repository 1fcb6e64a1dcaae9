"""The registered names of a few IATI publishers that funders are known to call by a relative's or a namesake's name.

They join nothing. They only check a name that the data ties to a publisher whose own files are not indexed.
`register.tsv` holds the words of each name. They are derived from Code for IATI's list of reporting organisations of
July 2026 (github.com/codeforIATI/Unofficial-Codelists, MIT licence).
"""

from functools import cache
from pathlib import Path

from direct_indexing.organisations.names import are_alike, split_off_country

# Publishers add and drop these freely.
_LOOSE_WORDS = frozenset("association foundation fundacion global international onlus world".split())


def name_of(reference: str) -> str:
    """The words of the registered name, or nothing."""
    return _names().get(reference, "")


def agrees(name: str, reference: str) -> bool:
    """Whether the name is the registered one. It may add the country of the register, but not leave one out."""
    registered = name_of(reference)
    words, country = split_off_country(name)
    registered_words, registered_country = split_off_country(registered)
    if country != registered_country and (registered_country or country != reference[:2]):
        return False
    return are_alike(name, registered) or are_alike(_firm(words), _firm(registered_words))


def _firm(words: list[str]) -> str:
    return " ".join(word for word in words if word not in _LOOSE_WORDS)


@cache
def _names() -> dict[str, str]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)
