"""Finds the datasets in files, folders, ZIP archives and dumps. Nothing is ever unpacked to disk."""

import os
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import orjson
from django.conf import settings

from direct_indexing.sources import metadata
from direct_indexing.sources.catalogue import Catalogue, Location, SourceDataset, storable
from direct_indexing.sources.locations import UNREADABLE, read_whole
from iaticloud.errors import Refused

LARGEST_INDEX_BYTES = 512 << 20
# Spreadsheets and text documents are ZIP archives too, and hold one of these.
_OFFICE_MARKERS = {"[Content_Types].xml", "mimetype"}


@dataclass
class _File:
    path: PurePosixPath  # starts with the name of the folder or archive
    found_at: str
    location: Location
    size: int = 0
    stamp: int = 0


def add_path(catalogue: Catalogue, path: Path) -> None:
    """Add to the catalogue the datasets in a file, folder or archive, or else why it could not be read."""
    path = Path(os.path.abspath(path))
    try:
        if path.is_dir():
            _add_tree(catalogue, list(_walk(path, catalogue)))
            catalogue.searched.add(storable(str(path)))
        elif is_archive(path):
            add_archive(catalogue, path, path.stem, found_at=str(path))
        else:
            path.stat()  # a file that was named must exist, where one in a folder may be a broken link
            _add_file(catalogue, _on_disk(path, path), {})
    except (Refused, *UNREADABLE) as error:
        catalogue.note_unreadable(str(path), error)


def is_archive(path: Path) -> bool:
    """Returns whether a file is a ZIP archive other than an office document, or is at least named as one."""
    if not zipfile.is_zipfile(path):
        return path.suffix.lower() == ".zip"
    with zipfile.ZipFile(path) as archive:
        return not _OFFICE_MARKERS.intersection(archive.namelist())


def add_archive(catalogue: Catalogue, path: Path, name: str, found_at: str) -> None:
    """Add a ZIP archive's datasets to the catalogue. Those at its top have `name` as their publisher."""
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    if sum(member.file_size for member in members) > settings.IATI_MAX_UNPACKED_BYTES:
        raise Refused(f"The archive unpacks to more than the limit of {settings.IATI_MAX_UNPACKED_BYTES >> 20} MB.")
    files = []
    for member in members:
        inner = PurePosixPath(member.filename.replace("\\", "/"))
        if inner.is_absolute() or ".." in inner.parts:
            catalogue.refused.append((f"{path.name}:{member.filename}", "The entry points outside the archive."))
        elif inner.suffix.lower() == ".zip":
            catalogue.refused.append((f"{path.name}:{inner}", "An archive inside an archive is not opened."))
        elif not any(part.startswith((".", "__MACOSX")) for part in inner.parts):
            location = Location(path=str(path), member=member.filename)
            files.append(_File(name / inner, f"{found_at}/{inner}", location, member.file_size, member.CRC))
    _add_tree(catalogue, files)
    catalogue.searched.add(storable(found_at))


def _walk(root: Path, catalogue: Catalogue) -> Iterator[_File]:
    def refuse(error: OSError) -> None:
        catalogue.note_unreadable(str(error.filename), error)

    visited = set()
    for folder, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        visited.add(os.path.realpath(folder))
        folders[:] = sorted(
            name for name in folders if name[0] != "." and os.path.realpath(Path(folder, name)) not in visited
        )
        for path in (Path(folder, name) for name in sorted(names) if name[0] != "."):
            if path.suffix.lower() == ".zip":
                add_path(catalogue, path)
            else:
                yield _on_disk(path, path.relative_to(root.parent))


def _on_disk(path: Path, shown: Path) -> _File:
    file = _File(PurePosixPath(shown), str(path), Location(path=str(path)))
    if path.exists():
        status = path.stat()
        file.size, file.stamp = status.st_size, status.st_ctime_ns
    return file


def _add_tree(catalogue: Catalogue, files: list[_File]) -> None:
    described = _dump_metadata(catalogue, [file for file in files if file.path.suffix == ".json"])
    for file in files:
        if file.path.suffix.lower() == ".xml":
            _add_file(catalogue, file, described)
        elif file.path.suffix != ".json":
            catalogue.skipped.append(str(file.path))
    catalogue.datasets += map(_not_in_dump, described.values())


def _add_file(catalogue: Catalogue, file: _File, described: dict[tuple[str, str], SourceDataset]) -> None:
    """Add the file's dataset, taking it out of those that a dump describes if it is one of them."""
    publisher, name = file.path.parent.name or "local", file.path.stem
    dataset = described.pop((publisher, name), None) or SourceDataset(publisher, name)
    dataset.found_at = storable(file.found_at)
    # A dump holds an empty file for a dataset that it could not fetch.
    if dataset.uid and not file.size:
        dataset = _not_in_dump(dataset)
    else:
        dataset = replace(dataset, location=file.location, size=file.size, stamp=file.stamp, unavailable="")
    catalogue.datasets.append(dataset)


def _not_in_dump(dataset: SourceDataset) -> SourceDataset:
    return replace(dataset, unavailable=dataset.unavailable or "The dump lists the dataset but has no copy of it.")


def _dump_metadata(catalogue: Catalogue, files: list[_File]) -> dict[tuple[str, str], SourceDataset]:
    """The datasets that either dump layout describes, by publisher and name."""

    def read(file: _File, interpret: Callable[[Any], list[Any]]) -> list[Any]:
        try:
            return interpret(orjson.loads(read_whole(file.location, LARGEST_INDEX_BYTES)))
        except (Refused, ValueError, LookupError, TypeError, AttributeError) as error:
            catalogue.refused.append((str(file.path), f"The metadata is not in the dump's format ({error})."))
            catalogue.has_nameless_entry = True
            return []

    datasets = {}
    # In this order the full index, which says more, replaces the minimal one.
    for file in sorted(files, key=lambda file: file.path.name == "datasets-full.json"):
        folders = [part.name for part in file.path.parents[:2]]
        if file.path.name in ("datasets-minimal.json", "datasets-full.json"):
            for dataset in read(file, lambda index: [metadata.bulk_dataset(entry) for entry in index["datasets"]]):
                datasets[dataset.publisher, dataset.name] = dataset
        elif file.path.name == "reporting-orgs.json":
            publishers = read(file, lambda index: [*map(metadata.bulk_publisher, index["reporting_orgs"])])
            catalogue.publishers.update(publishers)
        elif folders[1:] == ["metadata"]:
            for dataset in read(file, lambda package: [metadata.ckan_dataset(package)] if package else []):
                datasets[folders[0], file.path.stem] = replace(dataset, publisher=folders[0], name=file.path.stem)
        elif folders[:1] == ["metadata"]:
            catalogue.publishers.update(read(file, lambda body: [metadata.ckan_publisher(body)] if body else []))
    return datasets
