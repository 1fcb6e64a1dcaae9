"""Writes every table as Parquet from one state of the index, and keeps the latest such snapshot for downloading."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import orjson
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from direct_indexing.jobs.job import Job
from direct_indexing.ledger import index_state
from direct_indexing.ledger.listings import listed_datasets
from direct_indexing.models import Entry, Marker
from direct_indexing.tables import datapackage
from direct_indexing.tables.cores import every_table
from direct_indexing.tables.datapackage import DATASETS, UNKNOWN_LICENCE
from direct_indexing.tables.layout import Table
from direct_indexing.tables.rows import RowMaker
from iaticloud.errors import Refused
from iaticloud.storage.atomic_files import write_atomically
from iaticloud.storage.database import chunks
from iaticloud.storage.stored_files import stored_names
from solr.fields import Document

DESCRIPTOR = "datapackage.json"
STORED_FOLDER = "snapshots"
ENTRIES_AT_ONCE = 200
_LATEST = "snapshot"


def write(job: Job, folder: Path) -> dict[str, int]:
    """Write a snapshot into the folder, and return each table's rows. The job's lock keeps the index as it is."""
    job.finish()
    state = index_state.current()
    if not state.is_whole():
        raise Refused("The index is not whole, as after clearing a core. Run an update first.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as draft:
        datasets = list(_dataset_rows())
        counts = _write_tables(job, Path(draft), datasets)
        # An earlier snapshot stays whole until now, and no description ever stands beside another's tables.
        (folder / DESCRIPTOR).unlink(missing_ok=True)
        for file in Path(draft).iterdir():
            file.replace(folder / file.name)
    licences = {row["licence"] for row in datasets} or {UNKNOWN_LICENCE}
    described = datapackage.package(counts, licences, state.version, timezone.now())
    write_atomically(folder / DESCRIPTOR, [orjson.dumps(described, option=orjson.OPT_INDENT_2)])
    job.tracker.summary = {"rows": {table.name: rows for table, rows in counts.items()}}
    return job.tracker.summary["rows"]


def _write_tables(job: Job, folder: Path, datasets: list[Document]) -> dict[Table, int]:
    from iaticloud.exports.parquet import TableFile  # pyarrow is slow to import

    tables = [*every_table().values(), DATASETS]
    # As in the flow core, so that a plain sum of the flows is the total.
    maker = RowMaker(every_table().values(), only_counted_flows=True)
    counted = Entry.objects.filter(duplicate=False)
    job.tracker.phase("Writing the tables", counted.count())
    with ExitStack() as opened:
        files = {}
        for table in tables:
            kinds = {column.name: column.kind for column in datapackage.columns_of(table)}
            files[table.name] = opened.enter_context(TableFile(folder / f"{table.name}.parquet", kinds))
        files[DATASETS.name].add(datasets)
        for keys in chunks(list(counted.order_by("key").values_list("key", flat=True)), ENTRIES_AT_ONCE):
            for name, rows in maker.rows(keys):
                files[name].add(rows)
            job.tracker.advance(len(keys))
    return {table: files[table.name].rows for table in tables}


def _dataset_rows() -> Iterator[Document]:
    for dataset in listed_datasets().exclude(loaded=None).select_related("publisher"):
        licence = str(dataset.metadata.get("license_id") or dataset.publisher.metadata.get("license_id") or "")
        yield {
            "id": dataset.uid,
            "publisher": dataset.publisher.name,
            "name": dataset.name,
            "url": dataset.source_url or None,
            # A Data Package allows only these characters in a licence's name.
            "licence": re.sub(r"[^\w.-]+", "-", licence, flags=re.ASCII) or UNKNOWN_LICENCE,
        }


def publish(job: Job) -> dict[str, dict[str, int]]:
    """Write a snapshot to the file storage, as the latest. The one before it stays, for downloads under way."""
    name = f"{timezone.now():%Y%m%dT%H%M%S%f}"
    with tempfile.TemporaryDirectory(dir=settings.HOME, prefix="snapshot-") as scratch:
        rows = write(job, Path(scratch))
        for path in Path(scratch).iterdir():
            with path.open("rb") as file:
                default_storage.save(f"{STORED_FOLDER}/{name}/{path.name}", File(file))
    kept = (name, latest())
    Marker.objects.update_or_create(name=_LATEST, defaults={"value": name})
    for stored in list(stored_names(STORED_FOLDER)):
        if stored.split("/")[1] not in kept:
            default_storage.delete(stored)
    return {"rows": rows}


def latest() -> str:
    """The name of the latest stored snapshot, or nothing if there is none."""
    return Marker.objects.filter(name=_LATEST).values_list("value", flat=True).first() or ""
