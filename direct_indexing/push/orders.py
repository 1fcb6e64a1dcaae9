"""What a publishing tool asks for, and the ways in which that can fail."""

import re
from dataclasses import dataclass, field
from typing import Any

from direct_indexing.sources import metadata
from iaticloud.errors import Refused

LONGEST_ID = 100
LONGEST_NAME = 255
LONGEST_URL = 2000
DEEPEST_PACKAGE = 40
_NAME = re.compile(r"\w[\w .:@+()-]*")


class ToolsMistake(Refused):
    """An order that cannot be carried out, for a reason that the tool or its publisher must mend."""


class NotDownloaded(ToolsMistake):
    """The pushed file could not be had."""


class NotIati(ToolsMistake):
    """The pushed file is not readable IATI XML."""


class IdTaken(ToolsMistake):
    """The id is that of another publisher's dataset."""


class NoSuchDataset(ToolsMistake):
    """There is nothing to drop."""


class SeveralDatasets(ToolsMistake):
    """More than one dataset has the name that is to be dropped."""


@dataclass(frozen=True)
class Push:
    """An order to index the file at a URL."""

    publisher: str
    name: str
    url: str
    uid: str
    is_draft: bool
    asked: float  # in seconds since 1970
    package: dict[str, Any] = field(default_factory=dict)  # in CKAN's form

    @classmethod
    def checked(
        cls, package: dict[str, Any], publisher: Any, name: Any, url: Any, is_draft: bool, asked: float
    ) -> "Push":
        """Returns the order, or raises `Refused` with what is wrong with it."""
        publisher, name = checked_name("publisher", publisher), checked_name("name", name)
        uid = checked_name("id", package.get("id") or f"{publisher}-{name}", LONGEST_ID)
        if not isinstance(url, str) or not url.strip().lower().startswith(("http://", "https://")):
            raise Refused("The url must start with http:// or https://.")
        if len(url) > LONGEST_URL or not url.strip().isprintable():
            raise Refused(f"The url can have {LONGEST_URL} characters at most, and no control characters.")
        _check_storable(package)
        push = cls(publisher, name, url.strip(), uid, is_draft, asked, package | {"id": uid})
        push.metadata()
        return push

    def uid_in_place_of(self, held_uid: str) -> str:
        """Returns the id that a dataset has after this push. The default id does not replace one that it has."""
        if self.uid == f"{self.publisher}-{self.name}":
            return held_uid
        return self.uid

    def metadata(self) -> dict[str, Any]:
        """Returns what the package says of the dataset, under the dataset core's names."""
        try:
            return metadata.ckan_dataset(self.package | {"name": self.name}).metadata
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise Refused("The dataset is not a package of the Registry.") from None

    def task_arguments(self) -> dict[str, Any]:
        """Returns the arguments with which `aida_async_index` carries this order out."""
        names = {"publisher": self.publisher, "ds_name": self.name, "ds_url": self.url}
        return {"dataset": self.package, **names, "draft": self.is_draft, "asked": self.asked}


@dataclass(frozen=True)
class Drop:
    """An order to remove the dataset that has this id, or else this name. With a publisher, only one of its own."""

    publisher: str
    name: str
    uid: str
    is_draft: bool
    asked: float

    def task_arguments(self) -> dict[str, Any]:
        """Returns the arguments with which `aida_async_drop` carries this order out."""
        names = {"publisher": self.publisher, "ds_name": self.name, "ds_id": self.uid}
        return {**names, "draft": self.is_draft, "asked": self.asked}


def checked_name(key: str, value: object, longest: int = LONGEST_NAME) -> str:
    """Returns a name or id without the space around it, or raises `Refused` if it cannot be one."""
    if not isinstance(value, str) or len(value) > longest or not _NAME.fullmatch(value.strip()):
        raise Refused(f"The {key} must be a text of at most {longest} letters, digits, spaces and _-.:@+().")
    return value.strip()


def _check_storable(value: object, depth: int = 0) -> None:
    """A package is stored with its run, so that the push can be resumed, and Postgres takes no NUL."""
    if depth > DEEPEST_PACKAGE:
        raise Refused(f"The dataset is nested more than {DEEPEST_PACKAGE} levels deep.")
    if isinstance(value, str) and "\0" in value:
        raise Refused("The dataset has a NUL character, which cannot be stored.")
    if isinstance(value, dict):
        value = [*value.keys(), *value.values()]
    if isinstance(value, list):
        for part in value:
            _check_storable(part, depth + 1)
