"""What a source file holds: citing papers, each with its list of citations."""

from dataclasses import dataclass, field

from iaticloud.errors import Refused
from reference_pipeline.reference import Reference


class Unreadable(Refused):
    """A file that yields no reference list, with the cause."""


@dataclass(frozen=True, slots=True)
class Citation:
    reference: Reference
    raw: str = ""  # as the file has it
    bibcode: str = ""  # of the cited work, where the file states it
    works: tuple[Reference, ...] = ()  # each in full, if it cites several or points back to an earlier one

    @property
    def cited_works(self) -> tuple[Reference, ...]:
        """The references that are stored and resolved for this entry."""
        return self.works or (self.reference,)


@dataclass
class Paper:
    key: str  # the citing bibcode, or else the file's name; among a file's several articles, the DOI or "name#2"
    citations: list[Citation] = field(default_factory=list)
    doi: str = ""  # the paper's own, from which the catalogue can supply a missing bibcode


@dataclass(frozen=True)
class ParsedFile:
    parser: str
    papers: list[Paper]
