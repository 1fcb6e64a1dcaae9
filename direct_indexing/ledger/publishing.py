"""Brings Solr into line with the ledger. Every change to the index, whatever caused it, ends here."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from direct_indexing.cores import CORES
from direct_indexing.ledger import (
    duplicates,
    flow_files,
    history,
    index_state,
    listings,
    operator_lists,
    pending,
    rates,
    renamed_codes,
)
from direct_indexing.ledger.counts import expected_counts
from direct_indexing.ledger.problems import REJECTED
from direct_indexing.ledger.writing import Batch, delete_leftovers, write_batch, write_flow_files
from direct_indexing.models import Dataset, Entry, Publisher
from direct_indexing.organisations import directory
from iaticloud import rebuilding
from iaticloud.errors import Interrupted, Refused
from iaticloud.runs.batching import by_size
from iaticloud.runs.pool import InlinePool, Lost, Pool
from iaticloud.runs.tracking import Tracker
from iaticloud.search import get_solr
from solr import collections

LARGEST_BATCH_BYTES = 8 << 20
SMALLEST_BATCH_BYTES = 512 << 10
LARGEST_BATCH_ENTRIES = 900
# For when Solr, by restarting or running out of disk, forgets documents that it had taken.
WRITING_ATTEMPTS = 3
_LOST = f"Solr lost documents before it committed them, {WRITING_ATTEMPTS} times. See its log."


def publish(tracker: Tracker, pool: Pool, rebuild: bool = False) -> dict[str, int]:
    """Write what is pending to Solr, or everything in a rebuild, and return the number of documents written by core.

    An entry stays pending until Solr has committed it, so a crash loses nothing.
    """
    solr = get_solr()
    collections.ensure(solr, CORES)
    rebuild = rebuild or rebuilding.is_outdated(*CORES)
    if not rebuild:
        if flow_files.are_lacking():
            remake_flow_files(tracker, pool)
        _notice_lost_documents()
    rates.mark_outdated()
    operator_lists.apply_lists()
    if pending.exists():
        duplicates.choose_winners()
        history.note_changes()
    if pending.entries().exists():
        pending.descendants_changed()
    # After the ancestors are marked, since no sum depends on a code.
    renamed_codes.mark_outdated(tracker, pool)
    if rebuild:
        written = _rebuild(tracker, pool)
    elif _has_news():
        written = _update(tracker, pool)
    else:
        written = listings.write({})
        solr.commit(*listings.CORES)
    listings.delete_unlisted()
    directory.publish_claims()
    _record_as_published()
    return {core.name: written[core.name] for core in CORES}


def remake_flow_files(tracker: Tracker, pool: Pool) -> None:
    """Make the files that totals are added up from anew, from the ledger. Solr is left as it is."""
    load_stamp = index_state.next_stamp()
    activities = Entry.objects.filter(kind="activity", removed=False, sent=True).exclude(problem__kind=REJECTED)
    batches = _batches(activities, load_stamp, {}, into_empty_cores=False)
    flow_files.discard_unpublished()
    tracker.phase("Preparing totals", sum(batch["size"] for batch in batches))
    for size in pool.run(tracker, write_flow_files, batches):
        if isinstance(size, Lost):
            raise Refused(f"Totals could not be prepared. {size.reason}")
        tracker.advance(size)
    _merge_flow_files(tracker, pool, batches, load_stamp, afresh=True)
    with transaction.atomic():
        flow_files.publish(afresh=True)
        flow_files.discard_unpublished()


def _notice_lost_documents() -> None:
    """A Solr that was replaced or emptied behind our back holds less than the ledger has sent it."""
    solr = get_solr()
    if not index_state.current().has_lost_nothing():
        published = expected_counts(Entry.objects.filter(pending=False).exclude(problem__kind=REJECTED))
        if any(count and solr.count(core) < count for core, count in published.items()):
            pending.documents_lost(Entry.objects.all())
    published_datasets = listings.listed_datasets().filter(pending=False).count()
    if published_datasets and solr.count("dataset") < published_datasets:
        pending.documents_lost(Dataset.objects.all())


def _has_news() -> bool:
    """Whether there is a new state to publish. A run that finds none leaves readers, and their caches, alone."""
    published = index_state.current()
    return pending.exists() or not published.version or bool(published.unpublished_from) or not published.is_whole()


def _update(tracker: Tracker, pool: Pool) -> Counter[str]:
    """Write what is pending to the live cores, and publish it once Solr shows every document that it was sent."""
    solr = get_solr()
    for _ in range(WRITING_ATTEMPTS):
        load_stamp = index_state.next_stamp()
        index_state.begin(tracker.run, load_stamp)
        into_empty = _is_first_load() and not pool.may_repeat_steps
        batches = _prepare(pending.entries(), load_stamp, {}, into_empty)
        written = _send(tracker, pool, batches)
        # All that takes time is done before readers have to wait.
        with _meanwhile(solr.flush, *index_state.CORES):
            _merge_flow_files(tracker, pool, batches, load_stamp, afresh=False)
            listed = listings.write({})
            expected = index_state.count_expected()
        with index_state.switching(tracker.run):
            # Activities first: a cluster remembers the matches of a join to them until the joining core commits.
            solr.commit("activity")
            solr.commit(*(core.name for core in CORES if core.name != "activity"))
            if _has_arrived(written, load_stamp, {}) and not (into_empty and _has_doubles(written, {})):
                _repeat_lost_deletions(batches, expected)
                _publish_state(afresh=False)
                return written + listed
    raise Interrupted(_LOST)


def _rebuild(tracker: Tracker, pool: Pool) -> Counter[str]:
    """Write everything to new cores, and publish them in place of the live ones."""
    first_stamp = index_state.next_stamp()
    written: Counter[str] = Counter()

    def fill(targets: dict[str, str]) -> dict[str, int]:
        written.update(_fill(tracker, pool, targets))
        return {**written, **expected_counts(Entry.objects.all())}

    @contextmanager
    def publishing() -> Iterator[None]:
        tracker.phase("Swapping the new cores in")
        index_state.begin(tracker.run, first_stamp)
        with index_state.switching(tracker.run):
            yield
            _publish_state(afresh=True)

    rebuilding.rebuild(CORES, fill, publishing)
    return written


def _fill(tracker: Tracker, pool: Pool, targets: dict[str, str]) -> Counter[str]:
    """Write to the staging collections and commit, until they show every document that they were sent."""
    for attempt in range(WRITING_ATTEMPTS):
        load_stamp = index_state.next_stamp()
        into_empty = attempt == 0 and not pool.may_repeat_steps
        batches = _prepare(Entry.objects.filter(removed=False), load_stamp, targets, into_empty)
        written = _send(tracker, pool, batches)
        with _meanwhile(get_solr().flush, *(targets[core] for core in index_state.CORES)):
            _merge_flow_files(tracker, pool, batches, load_stamp, afresh=True)
            listed = listings.write(targets)
        get_solr().commit(*targets.values())
        if _has_arrived(written, load_stamp, targets) and not (into_empty and _has_doubles(written, targets)):
            return written + listed
    raise Interrupted(_LOST)


def _is_first_load() -> bool:
    return not any(index_state.current().shown.values()) and not Entry.objects.filter(sent=True).exists()


@contextmanager
def _meanwhile(function: Callable[..., object], *arguments: object) -> Iterator[None]:
    """Call a function in a thread during the block, so that no processor stands idle."""
    with ThreadPoolExecutor(1) as thread:
        call = thread.submit(function, *arguments)
        yield
        call.result()


def _prepare(entries: QuerySet[Entry], load_stamp: int, targets: dict[str, str], into_empty_cores: bool) -> list[Batch]:
    """Returns the entries in batches, having noted that Solr may hold their documents from now on."""
    batches = _batches(entries, load_stamp, targets, into_empty_cores)
    with transaction.atomic():
        flow_files.discard_unpublished()
        entries.filter(sent=False).update(sent=True)
        pending.counts_changed(entries)
    return batches


def _merge_flow_files(tracker: Tracker, pool: Pool, batches: list[Batch], load_stamp: int, afresh: bool) -> None:
    steps = flow_files.merges((key for batch in batches for key in batch["keys"]), load_stamp, afresh)
    if len(steps) == 1:
        pool = InlinePool()  # this process has imported Arrow already
    for result in pool.run(tracker, flow_files.merge, steps):
        if isinstance(result, Lost):
            raise Refused(f"Totals could not be prepared. {result.reason}")


@transaction.atomic
def _publish_state(afresh: bool) -> None:
    flow_files.publish(afresh)
    index_state.publish()


def _has_arrived(written: Counter[str], load_stamp: int, targets: dict[str, str]) -> bool:
    stamped = f"load_stamp:{load_stamp}"
    return all(get_solr().count(targets.get(core, core), stamped) >= count for core, count in written.items())


def _has_doubles(written: Counter[str], targets: dict[str, str]) -> bool:
    """Whether cores that were empty hold more than was written, as when a request went to a second node too."""
    return any(get_solr().count(targets.get(core, core)) > count for core, count in written.items())


def _send(tracker: Tracker, pool: Pool, batches: list[Batch]) -> Counter[str]:
    written: Counter[str] = Counter()
    if not batches:
        return written
    tracker.phase("Indexing", sum(batch["size"] for batch in batches))
    with _meanwhile(flow_files.import_arrow):
        for result in pool.run(tracker, write_batch, batches):
            if isinstance(result, Lost):
                datasets = Dataset.objects.filter(entries__in=result.payload["keys"]).distinct()[:10]
                raise Refused(f"A batch of {', '.join(map(str, datasets))} could not be written. {result.reason}")
            written.update(result["counts"])
            tracker.advance(result["size"])
    return written


def _repeat_lost_deletions(batches: list[Batch], expected: dict[str, int]) -> None:
    if not any(batch["sent_before"] for batch in batches):
        return
    solr = get_solr()
    if any(solr.count(core) > count for core, count in expected.items()):
        for batch in batches:
            delete_leftovers(batch)
        solr.commit(*expected)


def _batches(entries: QuerySet[Entry], load_stamp: int, targets: dict[str, str], into_empty_cores: bool) -> list[Batch]:
    listed = list(entries.order_by("dataset_id", "line").values_list("key", "size", "sent"))
    total = sum(size for _, size, _ in listed)
    # Small enough that the workers finish together, large enough that a request's overhead does not count.
    limit = min(max(total // (8 * settings.WORKERS), SMALLEST_BATCH_BYTES), LARGEST_BATCH_BYTES)
    sent = {key for key, _, is_sent in listed if is_sent and not targets}
    return [
        Batch(
            keys=keys,
            sent_before=[key for key in keys if key in sent],
            size=size,
            load_stamp=load_stamp,
            targets=targets,
            into_empty_cores=into_empty_cores,
        )
        for keys, size in by_size(((key, size) for key, size, _ in listed), limit, LARGEST_BATCH_ENTRIES)
    ]


def _record_as_published() -> None:
    removed = Dataset.objects.filter(status=Dataset.Status.REMOVED)
    files = list(removed.exclude(stored_file="").values_list("stored_file", flat=True))
    with transaction.atomic():
        history.publish_changes()
        pending.clear()
        flow_files.discard_unpublished()
        removed.delete()
        Publisher.objects.filter(listed=False, datasets=None).delete()
    for name in files:
        default_storage.delete(name)
