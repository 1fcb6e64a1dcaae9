"""The second pass: builds the documents of a batch of entries and sends them to Solr."""

from collections import Counter
from functools import lru_cache
from typing import TypedDict

from django.db import transaction

from direct_indexing import codelists
from direct_indexing.documents.building import Circumstances, build
from direct_indexing.documents.derived import Codelists
from direct_indexing.documents.fields import ROW_CORES
from direct_indexing.ledger import content
from direct_indexing.ledger.survey import problem_rows
from direct_indexing.models import Dataset, Entry, Problem
from direct_indexing.reading.records import Finding
from direct_indexing.standard.tree import TREES
from iaticloud.database import insert_rows
from iaticloud.search import get_solr
from solr.errors import SolrRejected
from solr.fields import Document
from solr.writer import BatchWriter


class Batch(TypedDict):
    keys: list[str]
    sent_before: list[str]  # those of which Solr may hold rows that must go
    size: int
    load_stamp: int
    targets: dict[str, str]  # staging collections by core, in a rebuild


class Written(TypedDict):
    size: int
    counts: dict[str, int]


def write_batch(batch: Batch) -> Written:
    """Safe to run twice. New documents go in before the leftovers go out, so nothing is ever missing."""
    entries = Entry.objects.in_bulk(batch["keys"])
    present = [entries[key] for key in batch["keys"] if not entries[key].removed]
    findings: dict[str, list[Finding]] = {}
    try:
        counts = _write(present, batch)
    except SolrRejected:
        # One document fails its whole request. It must not hold up the others, now or in every later run.
        counts = Counter()
        for entry in present:
            try:
                counts += _write([entry], batch)
            except SolrRejected as rejection:
                if rejection.status != 400:
                    raise
                findings[entry.key] = [Finding("rejected by Solr", 0, "", "", f"not indexed whole: {rejection}")]
    _delete_leftovers(batch, [entry for entry in entries.values() if entry.removed])
    with transaction.atomic():
        Problem.objects.filter(entry_id__in=batch["keys"], stage=Problem.Stage.WRITING).delete()
        rows = (
            row
            for entry in present
            for row in problem_rows(
                entry.dataset_id, entry.key, entry.identifier, "writing", findings.get(entry.key, ()), entry.line
            )
        )
        insert_rows(Problem, Problem.COLUMNS, rows)
    return Written(size=batch["size"], counts=dict(counts))


def _write(entries: list[Entry], batch: Batch) -> Counter[str]:
    datasets = Dataset.objects.select_related("publisher").in_bulk({entry.dataset_id for entry in entries})
    dataset_fields = {pk: _dataset_fields(dataset) for pk, dataset in datasets.items()}
    with BatchWriter(get_solr(), batch["targets"]) as writer:
        for entry, (_, record) in zip(entries, content.records(entry.key for entry in entries), strict=True):
            circumstances = Circumstances(
                entry.key,
                dataset_fields[entry.dataset_id],
                entry.duplicate,
                batch["load_stamp"],
                _codelists(batch["load_stamp"]),
            )
            for core, documents in build(entry.kind, record, circumstances):
                writer.add_json(core, documents)
    return writer.counts


@lru_cache(maxsize=1)
def _codelists(load_stamp: int) -> Codelists:
    return codelists.current()


def _dataset_fields(dataset: Dataset) -> Document:
    values = {
        "dataset_id": dataset.uid,
        "dataset_name": dataset.name,
        "dataset_extras_iati_version": dataset.version,
        "dataset_extras_publisher": dataset.publisher.name,
        "dataset_extras_publisher_iati_id": dataset.publisher.iati_id,
        "dataset_resources_url": dataset.source_url[:2000],
    }
    return {name: value for name, value in values.items() if value}


def _delete_leftovers(batch: Batch, removed: list[Entry]) -> None:
    solr = get_solr()
    for kind in TREES:
        solr.delete(batch["targets"].get(kind, kind), (entry.key for entry in removed if entry.kind == kind))
    if keys := ",".join(batch["sent_before"]):
        for core in ROW_CORES:
            solr.delete_matching(core, f"+{{!terms f=activity_id v={keys}}} -load_stamp:{batch['load_stamp']}")
