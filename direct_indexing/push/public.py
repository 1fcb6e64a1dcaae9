"""Puts a pushed file into the ledger, where it takes the place of any other copy of its dataset."""

from typing import Any

from django.db.models import QuerySet

from direct_indexing.jobs.job import Job
from direct_indexing.ledger import registration
from direct_indexing.ledger.loading import Result
from direct_indexing.models import Dataset
from direct_indexing.push import receipts
from direct_indexing.push.choosing import one_to_drop
from direct_indexing.push.orders import Drop, IdTaken, NotDownloaded, NotIati, Push
from direct_indexing.sources.catalogue import Catalogue, SourceDataset


def index(job: Job, order: Push, source: SourceDataset) -> dict[str, Any]:
    """Load the pushed file and publish it. If it fails, the last good file stays, and the dataset core says why."""
    dataset = _held_as(order) or _register(order, order.uid)
    # With the hash that the feed lists now, the push stands until the feed has a newer copy.
    source.listed_hash = dataset.listed_hash
    job.load([(dataset, source)])
    result = job.result_of(dataset)
    if result in (Result.LOADED, Result.UNCHANGED):
        receipts.record(order)
        if dataset.origin != Dataset.Origin.FEED:
            # Only now, so that the public id, URL and title always describe the file that is indexed.
            _register(order, order.uid_in_place_of(dataset.uid))
        return job.finish()
    # Without a hash, the next update loads the feed's copy, and the failure does not stay on show. But that copy must
    # not undo an earlier push.
    listed_hash = source.listed_hash if receipts.was_pushed_before(order) else ""
    Dataset.objects.filter(pk=dataset.pk).update(listed_hash=listed_hash)
    reason = job.refused[0]["reason"]
    job.finish()
    if result == Result.REFUSED:
        raise NotIati(reason)
    raise NotDownloaded(reason)


def drop(job: Job, order: Drop) -> dict[str, Any]:
    """Take the dataset that the order names out of every core."""
    receipts.record(order)
    dataset = one_to_drop(order, Dataset.objects.all(), "publisher__name")
    job.remove([dataset.pk])
    return job.finish()


def refuse_taken_id(order: Push) -> None:
    """Raise `IdTaken` if another publisher's dataset has the order's id."""
    if Dataset.objects.filter(uid=order.uid).exclude(publisher__name=order.publisher).exists():
        raise IdTaken(f"Another publisher's dataset has the id {order.uid}. Give another id.")


def _held_as(order: Push) -> Dataset | None:
    """Returns the dataset that has the order's id, or else its publisher and name."""
    refuse_taken_id(order)
    own: QuerySet[Dataset] = Dataset.objects.filter(publisher__name=order.publisher).select_related("publisher")
    namesakes = own.filter(name=order.name).exclude(origin=Dataset.Origin.CUSTOM)
    return own.filter(uid=order.uid).first() or namesakes.first()


def _register(order: Push, uid: str) -> Dataset:
    source = SourceDataset(order.publisher, order.name, uid=uid, source_url=order.url, metadata=order.metadata())
    [(dataset, _)] = registration.register(Catalogue([source]), Dataset.Origin.PUSHED)
    return dataset
