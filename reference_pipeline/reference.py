"""What goes into the resolver and what comes out of it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from iaticloud.errors import Refused

# How ADS writes "unresolved".
NO_BIBCODE = "." * 19


@dataclass(frozen=True)
class Reference:
    """A citation as printed. A source that marks its parts up fills them in; "" is unknown."""

    text: str
    authors: str = ""
    year: str = ""
    journal: str = ""
    volume: str = ""
    issue: str = ""
    page: str = ""
    title: str = ""
    doi: str = ""
    arxiv: str = ""


class RecordValues(NamedTuple):
    """A catalogue record's values, in the order of the `Record` table's columns."""

    bibcode: str
    authors: str = ""
    title: str = ""
    year: int | None = None
    pub: str = ""
    bibstem: str = ""
    volume: str = ""
    page: str = ""
    last_page: str = ""
    doi: str = ""
    arxiv: str = ""
    doctype: str = ""
    alternates: str = ""
    issue: str = ""
    pmid: str = ""
    isbn: str = ""  # of 13 digits, one a line


@dataclass(frozen=True)
class Resolution:
    """An unresolved reference has no bibcode and a score of 0, and its evidence gives the `reason`."""

    bibcode: str | None
    score: float
    evidence: dict[str, Any] = field(default_factory=dict)


class ResolverUnavailable(Refused):
    """An outage: the references are still to be resolved."""
