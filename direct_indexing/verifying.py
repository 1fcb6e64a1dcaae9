"""Compares the IATI cores and the stored files with the ledger, a batch at a time."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import orjson
from django.db.models import QuerySet

from direct_indexing.cores import CORES
from direct_indexing.jobs.job import Job, command_job
from direct_indexing.jobs.syncing import current_source
from direct_indexing.ledger import flow_files, index_state, listings, pending, publishing, stored_files, writing
from direct_indexing.listing_cores import dataset_document
from direct_indexing.models import Dataset, Entry
from direct_indexing.standard.tree import TREES
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from solr import collections, comparing
from solr.fields import Document
from solr.writer import BatchWriter

BATCH_BYTES = 2 << 20
BATCH_ENTRIES = 500

_CORES = {core.name: core for core in CORES}
# The field in which a document holds its entry's key.
_OWNERS = {name: "id" if name in TREES else "activity_id" for name in _CORES if name not in listings.CORES}
_UNCOMPARED = ("load_stamp", "last_changed")
_DIFFERENCES = ("missing documents", "differing documents", "surplus documents")
_DIFFERING_TOTALS = "differences in the files of totals"


def verify(fix: bool) -> dict[str, int]:
    """Count how the cores and stored files differ from the ledger, by kind. With `fix`, then repair them."""
    with command_job("verify and fix" if fix else "verify") as job:
        found = _verify_cores(job, fix) + _verify_files(job, fix)
        if fix and found[_DIFFERING_TOTALS]:
            publishing.remake_flow_files(job.tracker, job.pool)
        if fix and found:
            # The deletions that were sent are an update too, though nothing may be pending.
            collections.ensure(get_solr(), CORES)
            index_state.begin(job.tracker.run, index_state.next_stamp())
            job.finish()
        job.tracker.summary["differences"] = found
    always = (*_DIFFERENCES, "missing stored files", "orphaned stored files")
    return {f"iati {name}": found[name] for name in (*always, *found)}


VERIFIERS = [verify]


def _verify_files(job: Job, fix: bool) -> Counter[str]:
    datasets = Dataset.objects.exclude(stored_file="").select_related("publisher")
    job.tracker.phase("Checking stored files", datasets.count())
    lost = []
    for chunk in chunks(list(datasets.values_list("pk", flat=True)), 100):
        lost += [dataset for dataset in datasets.filter(pk__in=chunk) if not stored_files.is_intact(dataset)]
        job.tracker.advance(len(chunk))
    found = Counter({"missing stored files": len(lost), "orphaned stored files": len(stored_files.orphans())})
    if fix:
        stored_files.delete_orphans()
        for dataset in lost:
            # Without its hashes, the file is stored again when it is next listed, changed or not.
            pending.save_dataset(dataset, file_hash="", listed_hash="")
        sources = [(dataset, current_source(dataset)) for dataset in lost if dataset.status != Dataset.Status.REMOVED]
        job.load([(dataset, source) for dataset, source in sources if "url" in (source.location or {})])
    return found


def _verify_cores(job: Job, fix: bool) -> Counter[str]:
    solr = get_solr()
    missing = collections.missing(solr, CORES)
    if missing == CORES and not Dataset.objects.exists():
        return Counter()
    if unusable := missing + collections.outdated(solr, CORES):
        if fix and missing == CORES:
            pending.documents_lost(Entry.objects.all())
            pending.documents_lost(Dataset.objects.all())
        elif fix:
            job.finish(rebuild=True)  # the other cores have not been compared
        return Counter({"missing or outdated cores": len(unusable)})

    found = Counter({"activities and organisations still to be written": pending.entries().count()})
    if fix:
        # Solr may be newer than a restored ledger, and hold rows of entries that the ledger has not sent yet.
        pending.entries().update(sent=True)
    published = Entry.objects.filter(pending=False)
    job.tracker.phase("Comparing documents", published.count())
    seen: Counter[str] = Counter()
    stamp = time.time_ns()
    batches = ({"keys": keys, "stamp": stamp, "fix": fix} for keys in _batches(published))
    for outcome in job.pool.run(job.tracker, _compare_entries, batches):
        found.update(outcome["found"])
        seen.update(outcome["seen"])
        job.tracker.advance(outcome["entries"])
    found[_DIFFERING_TOTALS] += flow_files.count_strays()
    for core in _OWNERS:
        if solr.count(core) != seen[core]:
            found["surplus documents"] += _strays(core, fix)
    datasets = listings.listed_datasets().select_related("publisher")
    wrong = _compare("dataset", _fingerprints("dataset", map(dataset_document, datasets.iterator())), "*:*", found, fix)
    if fix:
        for ids in chunks(wrong):
            pending.documents_lost(Dataset.objects.filter(uid__in=ids))
    # The publishers need no mark, since every run writes them all.
    _compare("publisher", _fingerprints("publisher", listings.publisher_documents()), "*:*", found, fix)
    return found


def _batches(entries: QuerySet[Entry]) -> Iterator[list[str]]:
    last = ""
    while rows := list(entries.filter(key__gt=last).order_by("key").values_list("key", "size")[:BATCH_ENTRIES]):
        keys, total = [], 0
        for last, size in rows:
            keys.append(last)
            total += size
            if total >= BATCH_BYTES:
                break
        yield keys


class _Expected(BatchWriter):
    """Notes each document's fingerprint, and its entry, in place of sending it."""

    def __init__(self) -> None:
        super().__init__(get_solr())
        self.fingerprints: dict[str, dict[str, int]] = defaultdict(dict)
        self.owners: dict[str, str] = {}

    def add_json(self, core: str, documents: Iterable[bytes]) -> int:
        before = len(self.fingerprints[core])
        for document in map(orjson.loads, documents):
            self.fingerprints[core] |= _fingerprints(core, [document])
            self.owners[document["id"]] = document[_OWNERS[core]]
        return len(self.fingerprints[core]) - before


def _compare_entries(batch: dict[str, Any]) -> dict[str, Any]:
    """A step. `seen` counts, by core, the documents that Solr holds for these entries."""
    entries = list(Entry.objects.filter(key__in=batch["keys"]))
    expected = _Expected()
    collector = writing.add_documents(expected, entries, batch["stamp"], {})
    found = Counter({_DIFFERING_TOTALS: flow_files.count_differences(collector, batch["keys"])})
    seen, wrong = {}, set()
    for core, owner in _OWNERS.items():
        keys = [entry.key for entry in entries if entry.kind == _kind_of_entry(core)]
        if keys:
            query = f"{{!terms f={owner}}}{','.join(keys)}"
            seen[core] = get_solr().count(core, query)
            ids = _compare(core, expected.fingerprints[core], query, found, batch["fix"])
            wrong |= {expected.owners[each] for each in ids}
    if batch["fix"]:
        pending.documents_lost(Entry.objects.filter(key__in=wrong))
    return {"entries": len(entries), "found": found, "seen": seen}


def _kind_of_entry(core: str) -> str:
    """Returns the kind of entry that a core's documents come from. Every row and flow comes from an activity."""
    return core if core in TREES else "activity"


def _fingerprints(core: str, documents: Iterable[Document]) -> dict[str, int]:
    return comparing.fingerprints(_CORES[core], documents, _UNCOMPARED)


def _compare(core: str, expected: dict[str, int], query: str, found: Counter[str], fix: bool) -> list[str]:
    """Counts the differences in `found`, and returns the ids that must be written again.

    A surplus row may bear the id of one that is missing from another activity, so it is deleted before any is written.
    """
    missing, differing, surplus = comparing.differences(get_solr(), _CORES[core], expected, query, _UNCOMPARED)
    found.update(dict(zip(_DIFFERENCES, (len(missing), len(differing), len(surplus)), strict=True)))
    if fix:
        get_solr().delete(core, surplus)
    return missing + differing


def _strays(core: str, fix: bool) -> int:
    """How many documents belong to no entry."""
    solr, owner, count = get_solr(), _OWNERS[core], 0
    entries = Entry.objects.filter(kind=_kind_of_entry(core))
    for page in solr.pages(core, {"fl": f"id,{owner}"}, 900):
        known = set(entries.filter(key__in={each.get(owner) for each in page}).values_list("key", flat=True))
        strays = [each["id"] for each in page if each.get(owner) not in known]
        count += len(strays)
        if fix:
            solr.delete(core, strays)
    return count
