"""The datasets that a source has, whether it is a folder, a dump or a feed."""

from dataclasses import dataclass, field
from typing import Any, TypedDict


class Location(TypedDict, total=False):
    """Where a worker finds a file: at a `path`, or as a `member` of the ZIP there; at a `url`; or `stored`."""

    path: str
    member: str
    url: str
    trusted: list[str]  # set for a third party's URL: the only origins that may be private addresses
    sha1: str  # what the feed lists as the file's hash
    stored: str


@dataclass
class SourceDataset:
    """A dataset as its source describes it, and where its file can be had. The ledger's own row is a `Dataset`."""

    publisher: str
    name: str
    location: Location | None = None
    unavailable: str = ""  # why there is no location
    size: int = 0
    stamp: int = 0  # changes with a local file and costs no reading: a ZIP member's checksum, or a time of change
    uid: str = ""  # the registry's id
    found_at: str = ""  # the path or URL of a file that an operator named; an archive counts as a folder
    source_url: str = ""
    download_url: str = ""
    sha1: str = ""  # of the bytes at download_url
    listed_hash: str = ""  # changes when the content does
    metadata: dict[str, Any] = field(default_factory=dict)  # under the dataset core's dotted names


@dataclass
class Catalogue:
    """All that was found in a source, and what could not be read there."""

    datasets: list[SourceDataset] = field(default_factory=list)
    publishers: dict[str, dict[str, Any]] = field(default_factory=dict)  # metadata by short name
    refused: list[tuple[str, str]] = field(default_factory=list)  # what never became a dataset, and why
    skipped: list[str] = field(default_factory=list)  # files that do not claim to be XML
    searched: set[str] = field(default_factory=set)  # the folders and archives whose files are all listed
    unreadable: set[str] = field(default_factory=set)  # paths, ids and names behind which a dataset may still be
    has_nameless_entry: bool = False  # an unreadable entry that could be any dataset

    def note_unreadable(self, path: str, error: Exception) -> None:
        """Record a file, folder or archive that could not be opened."""
        self.refused.append((path, getattr(error, "strerror", None) or str(error)))
        self.unreadable.add(storable(path))


def storable(name: str) -> str:
    """A file's name as text that the database takes: it may hold bytes that are not text."""
    return name.encode(errors="replace").decode()
