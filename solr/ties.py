"""Values that belong to one element, such as an organisation's role and reference, held together as one term.

A list in Solr forgets which values stood side by side. So each element is also indexed as a term such as
`participating_org|4|21|xm-ngo|`, and a condition on its parts becomes a pattern for that term.
"""

from collections.abc import Iterable
from dataclasses import dataclass

TIED_VALUES = "tied_values"
SEPARATOR = "|"
# Keeps a term far below Lucene's limit, and a pattern within what Lucene will compile.
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Tie:
    """An element that repeats, and the parts of it that one filter can ask for together."""

    element: str  # with underscores, as the names of its fields begin
    parts: tuple[str, ...]

    def term(self, values: Iterable[str]) -> str:
        """The term for one element, from a value for each part. A missing value is empty."""
        return "".join(as_held(value) + SEPARATOR for value in (self.element, *values))


def as_held(value: str) -> str:
    """A value as it stands within a term, before Solr puts the term in lower case."""
    # The spacing of a reference is evened out in the same way.
    spaced = " ".join(value[:_LONGEST_VALUE].replace(SEPARATOR, " ").split())
    return spaced.replace(" -", "-").replace("- ", "-")
