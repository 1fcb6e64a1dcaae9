"""The first pass: reads a file to its end, and only then records in the ledger what has changed in it."""

from typing import IO, NotRequired, TypedDict

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from direct_indexing.ledger.changes import apply, compare
from direct_indexing.models import Dataset, Problem
from direct_indexing.reading.files import IatiFile, UnreadableFile
from direct_indexing.reading.records import READER_VERSION
from direct_indexing.sources.catalogue import Location
from direct_indexing.sources.locations import Copy, copy_of, spooled_file
from iaticloud.errors import Refused


class File(TypedDict):
    dataset: int
    location: Location
    size: int
    listed_hash: NotRequired[str]
    force: NotRequired[bool]  # read every activity again, changed or not


class Outcome(TypedDict):
    dataset: int
    size: int
    result: str  # loaded, unchanged, refused or failed
    error: str


def load_files(files: list[File]) -> list[Outcome]:
    return [load_file(file) for file in files]


def load_file(file: File) -> Outcome:
    dataset = Dataset.objects.get(pk=file["dataset"])
    dataset.listed_hash, last_listed_hash = file.get("listed_hash", ""), dataset.listed_hash
    try:
        with copy_of(file["location"]) as copy:
            if not copy.is_as_listed:
                # The listed hash describes some other version, so the next update fetches the file again.
                dataset.listed_hash = ""
            is_known = (copy.sha1, READER_VERSION) == (dataset.file_hash, dataset.reader_version)
            if is_known and not file.get("force") and dataset.status != Dataset.Status.REMOVED:
                if dataset.status != Dataset.Status.INDEXED or dataset.listed_hash != last_listed_hash:
                    record_status(dataset, Dataset.Status.INDEXED)
                result = "unchanged"
            else:
                with spooled_file() as spool:
                    result = _load(dataset, copy, file.get("force", False), spool)
    except UnreadableFile as refusal:
        record_status(dataset, result := Dataset.Status.REFUSED.value, str(refusal), refusal.line)
    except Refused as failure:
        # The feed's hash is not taken, so that the next update tries again.
        dataset.listed_hash = ""
        record_status(dataset, result := Dataset.Status.FAILED.value, str(failure))
    return Outcome(dataset=dataset.pk, size=file["size"], result=result, error=dataset.error)


@transaction.atomic
def record_status(dataset: Dataset, status: str, error: str = "", line: int | None = None) -> None:
    if dataset.error:
        Problem.objects.filter(dataset=dataset, stage=Problem.Stage.ATTEMPT).delete()
    if error:
        action = "the last good load stays" if dataset.loaded else "nothing was indexed"
        Problem.objects.create(
            dataset=dataset, stage=Problem.Stage.ATTEMPT, kind=f"file {status}", line=line, action=f"{action}: {error}"
        )
    dataset.status, dataset.error, dataset.pending = status, error, True
    dataset.save(update_fields=["status", "error", "pending", "listed_hash"])


def _load(dataset: Dataset, copy: Copy, force: bool, spool: IO[bytes]) -> str:
    file = IatiFile(copy.open())
    changes = compare(dataset, file, force, spool)
    earlier_file = dataset.stored_file
    from_file = {
        "loaded": timezone.now(),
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
        record_status(dataset, Dataset.Status.INDEXED)
    if earlier_file:
        default_storage.delete(earlier_file)
    return "loaded" if changes.entries or changes.gone or not dataset.loaded else "unchanged"
