"""The configured source of IATI data: the Bulk Data Service, the older lists and dump, or a local folder."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import orjson
from django.conf import settings

from direct_indexing.sources import folders, metadata
from direct_indexing.sources.catalogue import Catalogue, Location, SourceDataset
from direct_indexing.sources.locations import UNREADABLE, pieces, read_whole, scratch_folder
from iaticloud.errors import Refused, SourceDown

logger = logging.getLogger(__name__)

T = TypeVar("T")
Members = dict[tuple[str, str], SourceDataset]  # by publisher and name

DUMP_SECONDS = 3 * 3600
DUMP_ATTEMPTS = 3


def is_remote() -> bool:
    """Returns whether the configured source is a web service, and not a local folder."""
    return settings.IATI_SOURCE in ("bulk", "legacy")


def listed_location(url: str, sha1: str = "") -> Location:
    """Returns the location of a URL from a feed. Of private addresses, it may lead only to the configured source."""
    legacy = [settings.METADATA_DATASET_URL, settings.METADATA_PUBLISHER_URL, settings.DATASET_URL]
    location = Location(url=url, trusted=legacy if settings.IATI_SOURCE == "legacy" else [settings.IATI_FEED_URL])
    if sha1:
        location["sha1"] = sha1
    return location


def publishers() -> dict[str, dict[str, Any]]:
    """Returns the metadata of each publisher that the source lists, by short name."""
    if settings.IATI_SOURCE == "bulk":
        url = f"{settings.IATI_FEED_URL}/reporting-orgs"
        return dict(_listed(url, "reporting_orgs", metadata.bulk_publisher, Catalogue()))
    if settings.IATI_SOURCE == "legacy":
        return dict(_listed(settings.METADATA_PUBLISHER_URL, "result", metadata.ckan_publisher, Catalogue()))
    catalogue = _folder()
    return {dataset.publisher: {} for dataset in catalogue.datasets} | catalogue.publishers


@contextmanager
def listing() -> Iterator[Catalogue]:
    """Gives every dataset of the source, each with a `listed_hash` that changes when it does."""
    if not is_remote():
        yield _folder()
        return
    catalogue = Catalogue(publishers=publishers())
    if settings.IATI_SOURCE == "bulk":
        url = f"{settings.IATI_FEED_URL}/datasets-minimal"
        catalogue.datasets = _listed(url, "datasets", metadata.bulk_dataset, catalogue)
        for dataset in catalogue.datasets:
            if dataset.download_url:
                dataset.location = listed_location(dataset.download_url, dataset.sha1)
        yield catalogue
        return
    catalogue.datasets = _listed(settings.METADATA_DATASET_URL, "result", metadata.ckan_dataset, catalogue)
    # The older list's hashes may be absent, or ahead of the dump, so the dump itself says what has changed.
    with dump(settings.DATASET_URL) as members:
        for dataset in catalogue.datasets:
            if member := members.get((dataset.publisher, dataset.name)):
                dataset.location, dataset.size, dataset.listed_hash = member.location, member.size, member.listed_hash
            else:
                dataset.unavailable = "The list has the dataset, but the dump has no copy of it."
        yield catalogue


@contextmanager
def dump(url: str) -> Iterator[Members]:
    """Gives the files in the source's ZIP. A download that breaks is tried again, and at last raises `SourceDown`."""
    with scratch_folder() as folder:
        for attempt in range(1, DUMP_ATTEMPTS + 1):
            try:
                datasets = _download_dump(url, folder / "dump.zip")
                break
            except SourceDown as failure:
                if attempt == DUMP_ATTEMPTS:
                    raise
                logger.warning("Downloading the dump again: %s", failure)
        yield {(dataset.publisher, dataset.name): _stamped(dataset) for dataset in datasets if dataset.size}


def _download_dump(url: str, path: Path) -> list[SourceDataset]:
    with path.open("wb") as file:
        file.writelines(pieces(listed_location(url), settings.IATI_MAX_UNPACKED_BYTES, max_seconds=DUMP_SECONDS))
    catalogue = Catalogue()
    try:
        folders.add_archive(catalogue, path, "dump", found_at=url)
    except UNREADABLE as error:
        raise SourceDown(f"The dump is not a readable ZIP archive: {error}") from error
    return catalogue.datasets


def _listed(url: str, key: str, read: Callable[[Any], T], catalogue: Catalogue) -> list[T]:
    """One odd entry costs that entry only, and is noted in the catalogue."""
    try:
        entries = list(orjson.loads(read_whole(listed_location(url), folders.LARGEST_INDEX_BYTES))[key])
    except (ValueError, LookupError, TypeError):
        raise Refused(f"The source did not answer with its list of {key}. Nothing was changed.") from None
    found = []
    for position, entry in enumerate(entries, 1):
        try:
            found.append(read(entry))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            _note_malformed(catalogue, position, entry, error)
    return found


def _note_malformed(catalogue: Catalogue, position: int, entry: Any, error: Exception) -> None:
    names = metadata.names_in(entry)
    place = f"entry {position} of the list"
    if names:
        place += f" ({', '.join(sorted(names))})"
    else:
        catalogue.has_nameless_entry = True
    reason = f"It has no {error}." if isinstance(error, KeyError) else "It is not in the list's format."
    catalogue.refused.append((place, reason))
    catalogue.unreadable |= names


def _folder() -> Catalogue:
    path = Path(settings.IATI_SOURCE).expanduser()
    if not path.exists():
        raise Refused(f"IATI_SOURCE must be bulk, legacy or an existing path, and {path} is none of these.")
    catalogue = Catalogue()
    folders.add_path(catalogue, path)
    catalogue.datasets = [_stamped(dataset) for dataset in catalogue.datasets]
    return catalogue


def _stamped(dataset: SourceDataset) -> SourceDataset:
    """Returns a local file's dataset with a `listed_hash` that changes when the file does."""
    return replace(dataset, listed_hash=f"{dataset.stamp}:{dataset.size}")
