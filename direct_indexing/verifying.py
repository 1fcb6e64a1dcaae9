"""Compares the IATI cores and the stored files with the ledger, and lets updates through meanwhile.

Everything is looked at without the ledger's lock. What seemed wrong may have been an update passing by, so it is looked
at again under the lock. Only that second look counts, and only it repairs.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from direct_indexing.cores import CORES
from direct_indexing.jobs.job import Job, command_job
from direct_indexing.jobs.recovery import is_run_under_way
from direct_indexing.jobs.syncing import current_source
from direct_indexing.ledger import checking, flow_files, index_state, pending, publishing, stored_files
from direct_indexing.ledger.checking import DIFFERING, DIFFERING_TOTALS, MISSING, SURPLUS, Batch
from direct_indexing.models import Dataset, Entry
from iaticloud import rebuilding
from iaticloud.console.terminal import progress_bar
from iaticloud.runs.batching import by_size
from iaticloud.runs.pool import Pool, process_pool
from iaticloud.runs.tracking import Tracker, tracked
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from solr import collections
from solr.errors import SolrError

BATCH_BYTES = 2 << 20
BATCH_ENTRIES = 500
_UNWRITTEN = "activities and organisations still to be written"
# Besides differences, an update can cause these, by taking away an entry or a collection that is being read.
_OVERTAKEN = (LookupError, ValueError, SolrError)


@dataclass
class _Suspects:
    """What must be looked at under the lock."""

    files: list[int]  # by the primary keys of their datasets
    entries: list[str]
    listings: bool = True
    strays_in_totals: bool = True


def verify(fix: bool) -> dict[str, int]:
    """Count how the cores and stored files differ from the ledger, by kind. With `fix`, then repair them."""
    with process_pool() as pool, progress_bar() as show, tracked("compare for verify", show=show) as tracker:
        suspects = _look_without_lock(tracker, pool)
    with command_job("verify and fix" if fix else "verify") as job:
        found = _verify_cores(job, suspects, fix) + _verify_files(job, suspects, fix)
        if fix and found[DIFFERING_TOTALS]:
            publishing.remake_flow_files(job.tracker, job.pool)
        if fix and found:
            # The deletions that were sent are an update too, though nothing may be pending.
            collections.ensure(get_solr(), CORES)
            index_state.begin(job.tracker.run, index_state.next_stamp())
            job.finish()
        job.tracker.summary["differences"] = found
    always = (MISSING, DIFFERING, SURPLUS, "missing stored files", "orphaned stored files")
    return {f"iati {name}": found[name] for name in (*always, *found)}


VERIFIERS = [verify]


def _look_without_lock(tracker: Tracker, pool: Pool) -> _Suspects:
    _await_running_job(tracker)
    files = [dataset.pk for dataset in _with_lost_files(tracker, Dataset.objects.values_list("pk", flat=True))]
    keys = list(Entry.objects.order_by("key").values_list("key", flat=True))
    if _seems_wrong(lambda: not rebuilding.is_current(*CORES)):
        return _Suspects(files, keys)
    tracker.phase("Comparing documents", len(keys))
    suspects = _Suspects(files, [])
    for seeming_wrong in pool.run(tracker, _suspects_among, _batches(tracker, keys, fix=False)):
        suspects.entries += seeming_wrong
    suspects.listings = _seems_wrong(lambda: checking.compare_listings(fix=False))
    suspects.strays_in_totals = _seems_wrong(flow_files.count_strays)
    return suspects


def _await_running_job(tracker: Tracker) -> None:
    """So that what it writes is compared too."""
    if is_run_under_way():
        tracker.phase("Waiting for the running job")
    while is_run_under_way():
        time.sleep(0.3)
        tracker.advance(0)


def _suspects_among(batch: Batch) -> list[str]:
    """A step."""
    return batch["keys"] if _seems_wrong(lambda: checking.compare_entries(batch)) else []


def _seems_wrong(look: Callable[[], object]) -> bool:
    """Whether the look finds anything, or fails. An error that no update caused comes again under the lock."""
    try:
        return bool(look())
    except _OVERTAKEN:
        return True


def _batches(tracker: Tracker, keys: list[str], fix: bool) -> Iterator[Batch]:
    """Those of the entries that are published at the moment when their turn comes."""
    stamp, version = 0, None
    for chunk in chunks(keys, BATCH_ENTRIES):
        if version != index_state.current().version:
            stamp, version = time.time_ns(), index_state.current().version
        published = Entry.objects.filter(key__in=chunk, pending=False).order_by("key")
        for batch, _ in by_size(published.values_list("key", "size"), BATCH_BYTES, BATCH_ENTRIES):
            yield Batch(keys=batch, stamp=stamp, fix=fix)
        tracker.advance(len(chunk))


def _with_lost_files(tracker: Tracker, datasets: Iterable[int]) -> list[Dataset]:
    steps = list(chunks(datasets, 100))
    tracker.phase("Checking stored files", len(steps))
    lost = []
    for chunk in steps:
        stored = Dataset.objects.filter(pk__in=chunk).exclude(stored_file="").select_related("publisher")
        lost += [dataset for dataset in stored if not stored_files.is_intact(dataset)]
        tracker.advance()
    return lost


def _verify_files(job: Job, suspects: _Suspects, fix: bool) -> Counter[str]:
    lost = _with_lost_files(job.tracker, suspects.files) if suspects.files else []
    found = Counter({"missing stored files": len(lost), "orphaned stored files": len(stored_files.orphans())})
    if fix:
        stored_files.delete_orphans()
        for dataset in lost:
            # Without its hashes, the file is stored again when it is next listed, changed or not.
            pending.save_dataset(dataset, file_hash="", listed_hash="")
        sources = [(dataset, current_source(dataset)) for dataset in lost if dataset.status != Dataset.Status.REMOVED]
        job.load([(dataset, source) for dataset, source in sources if "url" in (source.location or {})])
    return found


def _verify_cores(job: Job, suspects: _Suspects, fix: bool) -> Counter[str]:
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

    found = Counter({_UNWRITTEN: pending.entries().count()})
    if fix:
        # Solr may be newer than a restored ledger, and hold rows of entries that the ledger has not sent yet.
        pending.entries().update(sent=True)
    if suspects.entries:
        job.tracker.phase("Comparing again what differed", len(suspects.entries))
    for differences in job.pool.run(
        job.tracker, checking.compare_entries, _batches(job.tracker, suspects.entries, fix)
    ):
        found.update(differences)
    found[SURPLUS] += checking.count_strays(bool(found[MISSING] or found[_UNWRITTEN]), fix)
    if suspects.strays_in_totals:
        found[DIFFERING_TOTALS] += flow_files.count_strays()
    if suspects.listings:
        found.update(checking.compare_listings(fix))
    return found
