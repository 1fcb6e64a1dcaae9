"""The first pass: reads a file to its end, and only then records in the ledger what has changed in it."""

from enum import StrEnum
from typing import IO, TypedDict

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from direct_indexing.ledger import outlines, pending
from direct_indexing.ledger.changes import Changes, apply, compare
from direct_indexing.models import Dataset, Problem
from direct_indexing.reading.files import IatiFile, UnreadableFile
from direct_indexing.reading.records import READER_VERSION
from direct_indexing.sources.catalogue import Location
from direct_indexing.sources.locations import Copy, copy_of, spooled_file
from iaticloud.errors import Refused


class File(TypedDict):
    """A file for a worker to load. It may travel as JSON, so it names its dataset by primary key."""

    dataset: int
    location: Location
    size: int
    listed_hash: str
    force: bool  # read every activity again, changed or not


class Result(StrEnum):
    LOADED = "loaded"
    UNCHANGED = "unchanged"
    REFUSED = "refused"  # the file is not readable IATI XML
    FAILED = "failed"  # the file could not be had
    REMOVED = "removed"


class Outcome(TypedDict):
    dataset: int
    size: int
    result: Result
    error: str


def read_by_another_version() -> QuerySet[Dataset]:
    """Returns the indexed datasets whose stored files the present reader might read differently."""
    return Dataset.objects.filter(status=Dataset.Status.INDEXED).exclude(reader_version=READER_VERSION)


def lacking_last_good_load() -> QuerySet[Dataset]:
    """Returns the refused and failed datasets whose last good load was cleared, or read by another version."""
    unloaded = Dataset.objects.filter(status__in=(Dataset.Status.REFUSED, Dataset.Status.FAILED))
    return unloaded.exclude(file_hash="").exclude(reader_version=READER_VERSION)


def load_files(files: list[File]) -> list[Outcome]:
    """Load each file into the ledger, and return how it went. This is one step for a worker."""
    return [_load_file(file) for file in files]


def _load_file(file: File) -> Outcome:
    dataset = Dataset.objects.get(pk=file["dataset"])
    listed_hash = file["listed_hash"]
    try:
        with copy_of(file["location"]) as copy:
            if not copy.is_as_listed:
                # The listed hash describes some other version, so the next update fetches the file again.
                listed_hash = ""
            result = _load_copy(dataset, copy, listed_hash, file["force"])
    except UnreadableFile as refusal:
        result = Result.REFUSED
        record_status(dataset, Dataset.Status.REFUSED, listed_hash, str(refusal), refusal.line)
    except Refused as failure:
        result = Result.FAILED
        # The feed's hash is not taken, so that the next update tries again.
        record_status(dataset, Dataset.Status.FAILED, "", str(failure))
    return Outcome(dataset=dataset.pk, size=file["size"], result=result, error=dataset.error)


def _load_copy(dataset: Dataset, copy: Copy, listed_hash: str, force: bool) -> Result:
    is_known = (copy.sha1, READER_VERSION) == (dataset.file_hash, dataset.reader_version)
    if is_known and not force and dataset.status != Dataset.Status.REMOVED:
        if (dataset.status, dataset.listed_hash) != (Dataset.Status.INDEXED, listed_hash):
            record_status(dataset, Dataset.Status.INDEXED, listed_hash)
        return Result.UNCHANGED
    with spooled_file() as spool:
        file, changes = _read(dataset, copy, force, spool)
        from_file = {
            # Reading the same file again does not make it newer than one that was pushed since.
            "loaded": dataset.loaded if copy.sha1 == dataset.file_hash else timezone.now(),
            "stored_file": copy.store(),
            "file_hash": copy.sha1,
            "reader_version": READER_VERSION,
            "size": copy.size,
            "kind": file.kind,
            "version": file.version[:20],
            "generated": file.generated[:40],
        }
        with transaction.atomic():
            apply(dataset, changes)
            Dataset.objects.filter(pk=dataset.pk).update(**from_file)
            record_status(dataset, Dataset.Status.INDEXED, listed_hash)
    # From here on, `dataset` still describes the load before this one.
    if dataset.stored_file:
        default_storage.delete(dataset.stored_file)
    return Result.LOADED if changes.entries or changes.gone or not dataset.loaded else Result.UNCHANGED


def _read(dataset: Dataset, copy: Copy, force: bool, spool: IO[bytes]) -> tuple[IatiFile, Changes]:
    outline = outlines.of(dataset) if copy.size >= outlines.SMALLEST_FILE_BYTES else None
    file = IatiFile(copy.open())
    try:
        return file, compare(dataset, file, force, spool, outline)
    except UnreadableFile:
        if outline:
            # The parser's own words may name a line, which is right only if it has seen them all.
            for _ in IatiFile(copy.open()):
                pass
        raise


@transaction.atomic
def record_status(dataset: Dataset, status: str, listed_hash: str, error: str = "", line: int | None = None) -> None:
    """Save how the latest attempt to load the dataset went, and keep its error as a problem."""
    stage = Problem.Stage.ATTEMPT
    if dataset.error:
        dataset.problem_set.filter(stage=stage).delete()
    if error:
        action = "the last good load stays" if dataset.loaded else "nothing was indexed"
        dataset.problem_set.create(stage=stage, kind=f"file {status}", line=line, action=f"{action}: {error}")
    pending.save_dataset(dataset, status=status, error=error, listed_hash=listed_hash)
