"""Brings Solr into line with the ledger. Every change to the index, whatever caused it, ends here."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum

from direct_indexing.cores import CORES
from direct_indexing.documents.listings import dataset_document, publisher_document
from direct_indexing.ledger import election, family, rates
from direct_indexing.ledger.writing import REJECTED, Batch, write_batch
from direct_indexing.models import Dataset, Entry, Problem, Publisher
from iaticloud.database import chunks
from iaticloud.errors import Refused
from iaticloud.pool import Lost, Pool
from iaticloud.runs import Tracker
from iaticloud.search import get_solr
from solr import collections
from solr.writer import BatchWriter

LARGEST_BATCH_BYTES = 8 << 20
SMALLEST_BATCH_BYTES = 512 << 10
LARGEST_BATCH_ENTRIES = 900

LISTED = set(Dataset.Status) - {Dataset.Status.REMOVED, Dataset.Status.CLEARED}
_IS_ACTIVITY = Q(kind="activity")
# How the ledger's entries add up to each core's documents.
_DOCUMENTS = {
    "activity": Count("key", filter=_IS_ACTIVITY),
    "organisation": Count("key", filter=~_IS_ACTIVITY),
    "transaction": Sum("transactions", default=0),
    "budget": Sum("budgets", default=0),
    "result": Sum("results", default=0),
    "flow": Sum("flows", default=0),
}


def expected_counts(entries: QuerySet[Entry]) -> dict[str, int]:
    return entries.filter(removed=False).aggregate(**_DOCUMENTS)


def settle(tracker: Tracker, pool: Pool, rebuild: bool = False) -> dict[str, int]:
    """The documents written, by core. An entry stays pending until Solr has committed it, so a crash loses nothing."""
    solr = get_solr()
    collections.ensure(solr, CORES)
    rebuild = rebuild or bool(collections.outdated(solr, CORES))
    if not rebuild:
        _notice_lost_documents()
    rates.mark_outdated()
    if Entry.objects.filter(pending=True).exists():
        election.elect()
        family.mark_ancestors()
    if rebuild:
        Entry.objects.filter(sent=False).update(sent=True)
        with collections.staging(solr, CORES) as targets:
            written = _write(tracker, pool, Entry.objects.filter(removed=False), targets)
            _check(targets, written)
            tracker.phase("Swapping the new cores in")
    else:
        written = _write(tracker, pool, Entry.objects.filter(pending=True), {})
    _mark_settled()
    return {core.name: written[core.name] for core in CORES}


def _notice_lost_documents() -> None:
    """A Solr that was replaced or emptied behind our back holds less than the ledger has sent it."""
    solr = get_solr()
    settled = expected_counts(Entry.objects.filter(pending=False).exclude(problem__kind=REJECTED))
    if any(count and solr.count(core) < count for core, count in settled.items()):
        Entry.objects.update(pending=True)
    if (count := Dataset.objects.filter(pending=False, status__in=LISTED).count()) and solr.count("dataset") < count:
        Dataset.objects.update(pending=True)


def _write(tracker: Tracker, pool: Pool, entries: QuerySet[Entry], targets: dict[str, str]) -> Counter[str]:
    listed = list(entries.order_by("dataset_id", "line").values_list("key", "size", "sent"))
    with transaction.atomic():
        entries.filter(sent=False).update(sent=True)
        Dataset.objects.filter(pending=False, pk__in=entries.values("dataset_id")).update(pending=True)
    total = sum(size for _, size, _ in listed)
    written: Counter[str] = Counter()
    if listed:
        tracker.phase("Indexing", total)
    for result in pool.run(tracker, write_batch, _batches(listed, total, targets)):
        if isinstance(result, Lost):
            datasets = Dataset.objects.filter(entries__in=result.payload["keys"]).distinct()[:10]
            raise Refused(f"A batch of {', '.join(map(str, datasets))} could not be written. {result.reason}")
        written.update(result["counts"])
        tracker.advance(result["size"])
    written += _write_listings(targets)
    _commit([targets.get(core.name, core.name) for core in CORES])
    return written


def _commit(cores: Sequence[str]) -> None:
    with ThreadPoolExecutor(len(cores)) as threads:
        list(threads.map(get_solr().commit, cores))


def _batches(listed: Iterable[tuple[str, int, bool]], total: int, targets: dict[str, str]) -> Iterator[Batch]:
    # Small enough that the workers finish together, large enough that a request's overhead does not count.
    limit = min(max(total // (8 * settings.WORKERS), SMALLEST_BATCH_BYTES), LARGEST_BATCH_BYTES)
    load_stamp = time.time_ns() // 1000

    def empty() -> Batch:
        return Batch(keys=[], sent_before=[], size=0, load_stamp=load_stamp, targets=targets)

    batch = empty()
    for key, size, sent in listed:
        batch["keys"].append(key)
        batch["size"] += size
        if sent and not targets:
            batch["sent_before"].append(key)
        if batch["size"] >= limit or len(batch["keys"]) == LARGEST_BATCH_ENTRIES:
            yield batch
            batch = empty()
    if batch["keys"]:
        yield batch


def publisher_documents() -> list[dict[str, Any]]:
    publishers = Publisher.objects.annotate(held=Count("datasets", filter=Q(datasets__status__in=LISTED)))
    return [publisher_document(each, each.held) for each in publishers.filter(Q(listed=True) | Q(held__gt=0))]


def _write_listings(targets: dict[str, str]) -> Counter[str]:
    solr = get_solr()
    datasets = Dataset.objects.filter(status__in=LISTED)
    behind = datasets if targets else datasets.filter(pending=True)
    documents = publisher_documents()
    with BatchWriter(solr, targets) as writer:
        for chunk in chunks(list(behind.select_related("publisher"))):
            _recount(chunk)
            writer.add("dataset", map(dataset_document, chunk))
        # There are few publishers, so all are written every time.
        writer.add("publisher", documents)
    if not targets:
        # Documents written since the last commit are not listed yet, but they would be after it.
        _commit(("dataset", "publisher"))
        _keep_only("dataset", set(datasets.values_list("uid", flat=True)))
        _keep_only("publisher", {document["id"] for document in documents})
    return writer.counts


def _keep_only(core: str, ids: set[str]) -> None:
    solr = get_solr()
    if solr.count(core) > len(ids):
        held = {document["id"] for page in solr.pages(core, {"fl": "id"}, 10_000) for document in page}
        solr.delete(core, held - ids)


@transaction.atomic
def _recount(datasets: list[Dataset]) -> None:
    of_entries = Entry.objects.filter(dataset__in=datasets, removed=False).values_list("dataset")
    counted = {
        pk: rest for pk, *rest in of_entries.annotate(**_DOCUMENTS, hidden=Count("key", filter=Q(duplicate=True)))
    }
    problems = dict(Problem.objects.filter(dataset__in=datasets).values_list("dataset").annotate(Count("dataset")))
    names = ("activities", "organisations", "transactions", "budgets", "results", "flows", "duplicates")
    for dataset in datasets:
        counts: dict[str, Any] = dict(zip(names, counted.get(dataset.pk, [0] * len(names)), strict=True))
        counts["problems"] = problems.get(dataset.pk, 0)
        if changed := {name: count for name, count in counts.items() if getattr(dataset, name, count) != count}:
            vars(dataset).update(changed)
            Dataset.objects.filter(pk=dataset.pk).update(**changed)


def _check(targets: dict[str, str], written: Counter[str]) -> None:
    expected = {**written, **expected_counts(Entry.objects.all())}
    for core, count in expected.items():
        if (found := get_solr().count(targets[core])) != count:
            raise Refused(
                f"The rebuilt {core} core holds {found} documents, not {count}. The live cores are unchanged."
            )


def _mark_settled() -> None:
    removed = Dataset.objects.filter(status=Dataset.Status.REMOVED)
    files = list(removed.exclude(stored_file="").values_list("stored_file", flat=True))
    with transaction.atomic():
        Entry.objects.filter(pending=True, removed=True).only("key").delete()
        Entry.objects.filter(pending=True).update(pending=False)
        removed.delete()
        Dataset.objects.filter(pending=True).update(pending=False)
        Publisher.objects.filter(listed=False, datasets=None).delete()
    for name in files:
        default_storage.delete(name)
