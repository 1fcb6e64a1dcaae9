"""Ties the files in an operator's folders to their datasets: which one a file is, and which have lost theirs.

A dataset is named after its file and the folder that holds it, so two files can want one name. The second is a new
version of the first if it holds much the same activities. Otherwise it is a dataset of its own, with a longer name.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count
from pathlib import PurePosixPath

from django.db.models import Count, QuerySet

from direct_indexing.ledger.changes import identifier_of
from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Dataset, Entry
from direct_indexing.reading.files import IatiFile
from direct_indexing.sources.catalogue import Catalogue, Location, SourceDataset
from direct_indexing.sources.locations import copy_of
from iaticloud.errors import Refused
from iaticloud.text.counts import counted

LONGEST_NAME = 255
# Once this many of a file's identifiers are a dataset's, and they are most of those read, the rest need not be read.
CONVINCING_OVERLAP = 20


def name_by_file(catalogue: Catalogue) -> None:
    """Give each listed file the name of the dataset that it was or replaces, or else a name that is free."""
    files = [source for source in catalogue.datasets if source.found_at and not source.uid]
    if not files:
        return
    held = list(_held())
    listed_paths = {source.found_at for source in files}
    names = {dataset.found_at: (dataset.publisher.name, dataset.name) for dataset in held}
    taken = {(dataset.publisher.name, dataset.name) for dataset in held}
    replaceable = defaultdict(list)
    for dataset in held:
        if dataset.found_at not in listed_paths:
            replaceable[dataset.publisher.name, _plain_name(dataset)].append(dataset)
    for source in files:
        path = source.found_at  # taken now, since an unreadable file is given its namesake's path
        if path not in names:
            earlier_name = _take_earlier_name(source, replaceable[source.publisher, source.name])
            names[path] = (source.publisher, earlier_name or _free_name(source, taken))
            taken.add(names[path])
        source.publisher, source.name = names[path]


def describe_namesakes(pairs: list[tuple[Dataset, SourceDataset]]) -> list[str]:
    """Returns a sentence for each new dataset that could not have its file's name."""
    return [
        f"{dataset.found_at} is the dataset {dataset}, because another file is "
        f"{dataset.publisher}/{_plain_name(dataset)}."
        for dataset, _ in pairs
        if not dataset.loaded and dataset.name != _plain_name(dataset)
    ]


def paths() -> dict[int, str]:
    """Returns where each dataset's file was last found, by the dataset's primary key."""
    return dict(Dataset.objects.exclude(found_at="").values_list("pk", "found_at"))


def describe_replacements(loaded: list[Dataset], earlier_paths: dict[int, str]) -> list[str]:
    """Returns a sentence for each dataset that lost entries to a file at another path. Call it before publishing."""
    moved = [dataset for dataset in loaded if earlier_paths.get(dataset.pk) not in (None, dataset.found_at)]
    if not moved:
        return []
    lost = dict(Entry.objects.filter(removed=True).values_list("dataset").annotate(Count("key")))
    return [
        f"{dataset.found_at} replaced {earlier_paths[dataset.pk]} as the dataset {dataset}, which lost "
        f"{counted(lost[dataset.pk], 'identifier')}."
        for dataset in moved
        if dataset.pk in lost
    ]


def gone(catalogue: Catalogue, listed: list[Dataset]) -> list[Dataset]:
    """Returns the datasets whose files were deleted from the folders and archives just searched, or renamed."""
    listed_under: dict[str | None, list[int]] = defaultdict(list)
    for dataset in listed:
        for folder in _folders_of(dataset.found_at):
            listed_under[folder].append(dataset.pk)
    # A folder without any file is more likely a disk that is not mounted.
    searched = catalogue.searched.intersection(listed_under)
    listed_pks = {dataset.pk for dataset in listed}
    found = []
    for dataset in _held().exclude(found_at="").exclude(status=Dataset.Status.REMOVED):
        if dataset.pk in listed_pks or os.path.exists(dataset.found_at) or may_be_unread(dataset, catalogue):
            continue
        was_deleted = not searched.isdisjoint(_folders_of(dataset.found_at))
        if was_deleted or _was_renamed(dataset, listed_under[_remaining_folder(dataset.found_at)]):
            found.append(dataset)
    return found


def may_be_unread(dataset: Dataset, catalogue: Catalogue) -> bool:
    """Whether an entry of the list, a folder or an archive that could not be read may still hold the dataset."""
    known_as = [dataset.uid, dataset.name, dataset.found_at, *_folders_of(dataset.found_at)]
    return not catalogue.unreadable.isdisjoint(known_as)


def _held() -> QuerySet[Dataset]:
    datasets = Dataset.objects.exclude(origin=Dataset.Origin.CUSTOM).select_related("publisher")
    return datasets.defer("metadata", "publisher__metadata")


def _folders_of(path: str) -> Iterator[str]:
    """From the nearest outwards. The path may be a URL, whose double slash `pathlib` would drop."""
    while "/" in path:
        path = path.rpartition("/")[0]
        yield path


def _remaining_folder(path: str) -> str | None:
    """The nearest folder that is left of a path, or None for a URL or a path inside an archive."""
    nearest = next(filter(os.path.exists, _folders_of(path)), "")
    # Such a path never exists, so it says nothing that it is not there.
    return nearest if os.path.isdir(nearest) else None


def _plain_name(dataset: Dataset) -> str:
    """The name that the dataset's file gives it when no other has that name."""
    stem = PurePosixPath(dataset.found_at).stem
    return stem if stem and dataset.name.endswith(f"-{stem}") else dataset.name


def _free_name(source: SourceDataset, taken: set[tuple[str, str]]) -> str:
    """`care/2024/activities.xml` is `activities`, or else `care-activities`, or else `care-2-activities`."""
    outer_folder = PurePosixPath(source.found_at).parent.parent.name or "other"
    prefixes = chain(["", f"{outer_folder}-"], (f"{outer_folder}-{number}-" for number in count(2)))
    names = ((prefix + source.name)[-LONGEST_NAME:] for prefix in prefixes)
    return next(name for name in names if (source.publisher, name) not in taken)


def _take_earlier_name(source: SourceDataset, namesakes: list[Dataset]) -> str | None:
    """Returns the name of the dataset that the file is a new version of, which no second file may then replace."""
    for dataset in namesakes:
        try:
            if not _is_version_of(source, dataset):
                continue
        except Refused:
            # Nothing in the file says what it is. Its refusal is recorded on the namesake, which keeps its
            # documents and its path, so that the question is asked again once the file is repaired.
            source.found_at = dataset.found_at
        namesakes.remove(dataset)
        return dataset.name
    return None


def _is_version_of(source: SourceDataset, dataset: Dataset) -> bool:
    """Whether the file has half of the dataset's identifiers, or most of its own are the dataset's.

    Publishers repeat a few of each other's activities, so less than that is no reason to replace one with another.
    Raises `Refused` if no identifier can be read.
    """
    held = _identities_held(dataset)
    if not held or source.location is None:
        return True
    arrived, common = set(), set()
    try:
        for identity in _identities_in(source.location):
            arrived.add(identity)
            if identity in held:
                common.add(identity)
            if len(common) >= CONVINCING_OVERLAP and 2 * len(common) > len(arrived):
                return True
    except Refused:
        if not arrived:
            raise
    return 2 * len(common) >= len(held) or 2 * len(common) > len(arrived)


def _was_renamed(dataset: Dataset, neighbours: list[int]) -> bool:
    """Whether half of the dataset's identifiers have just been read from these other datasets."""
    if not neighbours:
        return False
    present = Entry.objects.filter(removed=False)
    held = present.filter(dataset=dataset)
    moved = held.filter(identity__in=present.filter(dataset__in=neighbours).values("identity")).count()
    return moved > 0 and 2 * moved >= held.count()


def _identities_held(dataset: Dataset) -> set[str]:
    if dataset.status == Dataset.Status.CLEARED and dataset.stored_file:
        return set(_identities_in(Location(stored=dataset.stored_file)))
    return set(Entry.objects.filter(dataset=dataset, removed=False).values_list("identity", flat=True))


def _identities_in(location: Location) -> Iterator[str]:
    with copy_of(location) as copy:
        for kind, element in IatiFile(copy.open()):
            if identifier := identifier_of(element):
                yield identity_of(identifier, kind)
