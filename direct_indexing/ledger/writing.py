"""The second pass: builds the documents of a batch of entries and sends them to Solr."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import TypedDict

import orjson
from django.db import connection, transaction

from direct_indexing.documents.building import Circumstances, build
from direct_indexing.documents.fields import LAST_CHANGED, ROW_CORES
from direct_indexing.documents.flow_tables import Collector
from direct_indexing.ledger import codelists, content, flow_files, history
from direct_indexing.ledger.family import Families
from direct_indexing.ledger.problems import REJECTED, Row, problem_rows
from direct_indexing.ledger.rates import current_exchange
from direct_indexing.models import Dataset, Entry, Problem
from direct_indexing.money.accounts import Accounts
from direct_indexing.money.doubts import doubt_about
from direct_indexing.money.exchange import Exchange
from direct_indexing.reading.records import Finding
from direct_indexing.standard.codes import Codelists
from direct_indexing.standard.tree import TREES
from iaticloud.search import get_solr
from iaticloud.storage.database import insert_rows
from solr.errors import SolrRejected
from solr.fields import Document
from solr.writer import BatchWriter


class Batch(TypedDict):
    keys: list[str]
    sent_before: list[str]  # those of which Solr may hold documents that must go
    size: int
    load_stamp: int
    targets: dict[str, str]  # staging collections by core, in a rebuild
    into_empty_cores: bool  # if so, Solr is spared looking for documents to replace, and the caller checks for doubles


class Written(TypedDict):
    size: int
    counts: dict[str, int]


@dataclass
class _Report:
    """What writing an entry has shown, for the ledger."""

    findings: list[Finding]
    flows: int = 0
    rates_used: str = ""
    doubtful_spending: float = 0.0


def write_batch(batch: Batch) -> Written:
    """Send the batch's documents, delete those that they replace, and return the counts.

    New documents go in before the leftovers go out, so nothing is ever missing. It is safe to run twice, except that it
    then doubles what it sends into empty cores.
    """
    entries = Entry.objects.defer("rates_used").in_bulk(batch["keys"])
    present = [entries[key] for key in batch["keys"] if not entries[key].removed]
    reports: dict[str, _Report] = {}
    collected: list[Collector] = []
    try:
        counts = _write(present, batch, reports, collected)
    except SolrRejected:
        # One document fails its whole request. It must not hold up the others, now or in every later run.
        counts, one_by_one = Counter(), batch.copy()
        one_by_one["into_empty_cores"] = False
        for entry in present:
            try:
                counts += _write([entry], one_by_one, reports, collected)
            except SolrRejected as rejection:
                if rejection.status != 400:
                    raise
                reports[entry.key] = _Report([Finding(REJECTED, 0, "", "", f"not indexed whole: {rejection}")])
    delete_leftovers(batch)
    flow_files.write(batch["load_stamp"], batch["keys"][0], collected)
    _record(present, reports)
    return Written(size=batch["size"], counts=dict(counts))


def _write(entries: list[Entry], batch: Batch, reports: dict[str, _Report], collected: list[Collector]) -> Counter[str]:
    with BatchWriter(get_solr(), batch["targets"], overwrite=not batch["into_empty_cores"]) as writer:
        collector = add_documents(writer, entries, batch["load_stamp"], reports)
    # Only now, so that totals do not count an entry that Solr has rejected.
    collected.append(collector)
    return writer.counts


def add_documents(writer: BatchWriter, entries: list[Entry], load_stamp: int, reports: dict[str, _Report]) -> Collector:
    """Give the entries' documents to the writer, and return their rows for totals. `reports` gets what that showed."""
    datasets = Dataset.objects.select_related("publisher").in_bulk({entry.dataset_id for entry in entries})
    dataset_fields = {pk: _dataset_fields(dataset) for pk, dataset in datasets.items()}
    names, exchange = _references(load_stamp)
    families = Families(entries)
    last_changed = history.last_changed(entries)
    collector = Collector()
    for entry, (_, record) in zip(entries, content.records(entry.key for entry in entries), strict=True):
        accounts = Accounts(entry.kind, record, families.of(entry), exchange, names)
        if entry.identity in last_changed:
            record[LAST_CHANGED.name] = last_changed[entry.identity]
        doubt = doubt_about(record)
        flags = _flags(entry, is_doubtful=doubt is not None)
        circumstances = Circumstances(entry.key, dataset_fields[entry.dataset_id], flags, load_stamp, names)
        if accounts.splitter:
            collector.add_activity(entry.key, accounts.splitter, flags)
        built = {}
        for core, documents in build(entry.kind, record, accounts, circumstances):
            if core == "flow":
                documents = collector.passing(entry.key, documents)
            built[core] = writer.add_json(core, documents)
        reports[entry.key] = report = _Report(accounts.findings, built.get("flow", 0), accounts.rate_tokens)
        if doubt:
            report.findings.append(doubt.finding())
            report.doubtful_spending = doubt.spending
    return collector


def write_flow_files(batch: Batch) -> int:
    """Write the batch's rows for totals without sending anything to Solr, and return the batch's size."""
    entries = list(Entry.objects.defer("rates_used").filter(key__in=batch["keys"]))
    names, exchange = _references(batch["load_stamp"])
    families, collector = Families(entries), Collector()
    for entry, (key, record) in zip(entries, content.records(entry.key for entry in entries), strict=True):
        accounts = Accounts(entry.kind, record, families.of(entry), exchange, names)
        flags = _flags(entry, is_doubtful=doubt_about(record) is not None)
        if accounts.splitter:
            collector.add_activity(key, accounts.splitter, flags)
            collector.add_flows(key, map(orjson.dumps, accounts.flows(key, {"activity_id": key} | flags)))
    flow_files.write(batch["load_stamp"], batch["keys"][0], [collector])
    return batch["size"]


def _flags(entry: Entry, is_doubtful: bool) -> Document:
    """Those that are true of the entry. The others are absent from its documents."""
    flags = {"duplicate": entry.duplicate}
    if entry.kind == "activity":
        flags |= {"secondary": entry.is_secondary, "excluded": entry.excluded, "doubtful": is_doubtful}
    return {name: True for name, applies in flags.items() if applies}


@lru_cache(maxsize=1)
def _references(load_stamp: int) -> tuple[Codelists, Exchange]:
    """Loaded once by each worker in each run."""
    return codelists.current(), current_exchange()


@transaction.atomic
def _record(entries: list[Entry], reports: dict[str, _Report]) -> None:
    stage = Problem.Stage.WRITING
    Problem.objects.filter(entry_id__in=list(reports), stage=stage).delete()
    problems: list[Row] = []
    for entry in entries:
        findings = reports[entry.key].findings
        problems += problem_rows(entry.dataset_id, entry.key, entry.identifier, stage, findings, entry.line)
    insert_rows(Problem, Problem.COLUMNS, problems)
    with connection.cursor() as cursor:
        cursor.executemany(
            f'UPDATE {Entry._meta.db_table} SET flows = %s, rates_used = %s, doubtful_spending = %s WHERE "key" = %s',
            [(report.flows, report.rates_used, report.doubtful_spending, key) for key, report in reports.items()],
        )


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


def delete_leftovers(batch: Batch) -> None:
    """Delete the documents of the batch's entries that have gone, and the rows of earlier loads."""
    keys = batch["sent_before"]
    if not keys:
        return
    solr = get_solr()
    for kind in TREES:
        solr.delete(kind, Entry.objects.filter(key__in=keys, kind=kind, removed=True).values_list("key", flat=True))
    for core in (*ROW_CORES, "flow"):
        solr.delete_matching(core, f"+{{!terms f=activity_id v={','.join(keys)}}} -load_stamp:{batch['load_stamp']}")
