"""Carries out an order, for a request and for a task alike.

Each is a run that names its task, so that one on the ledger is taken up again if it is interrupted. It does its steps
itself, and waits for no worker.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.files.storage import default_storage

from direct_indexing.jobs.job import Job
from direct_indexing.ledger import index_state
from direct_indexing.push import drafts, public, receipts
from direct_indexing.push.orders import Drop, Push, ToolsMistake
from direct_indexing.sources import feeds
from direct_indexing.sources.catalogue import Location, SourceDataset
from direct_indexing.sources.locations import UPLOADS_FOLDER, copy_of
from iaticloud.errors import Refused
from iaticloud.runs.pool import InlinePool
from iaticloud.runs.tracking import Tracker, tracked

TASKS = {Push: "direct_indexing.tasks.aida_async_index", Drop: "direct_indexing.tasks.aida_async_drop"}
_OVERTAKEN = {"notes": ["Nothing was done, because a later request for this dataset was carried out first."]}


def carry_out(order: Push | Drop) -> dict[str, Any]:
    """Index or drop the order's dataset, and return the run's summary."""
    if isinstance(order, Drop):
        return _drop(order)
    return _index(order)


def _index(order: Push) -> dict[str, Any]:
    # The download comes before the lock, so that a slow server holds up nobody else.
    with _downloaded(order) as source, _run("push", order) as tracker:
        if receipts.is_overtaken(order):
            tracker.summary = _OVERTAKEN
        elif order.is_draft:
            tracker.summary = drafts.index(order, source)
        else:
            public.index(Job(tracker, InlinePool()), order, source)
    return tracker.summary


def _drop(order: Drop) -> dict[str, Any]:
    with _run("drop", order) as tracker:
        if receipts.is_overtaken(order):
            tracker.summary = _OVERTAKEN
        elif order.is_draft:
            tracker.summary = drafts.drop(order)
        else:
            public.drop(Job(tracker, InlinePool()), order)
    return tracker.summary


@contextmanager
def _run(verb: str, order: Push | Drop) -> Iterator[Tracker]:
    kind, lock = f"{verb} dataset", index_state.LOCK
    if order.is_draft:
        kind, lock = f"{verb} draft", drafts.LOCK
    mistake = None
    with tracked(kind, lock, order.task_arguments(), wait=True, task=TASKS[type(order)], goes_first=True) as tracker:
        try:
            yield tracker
        except ToolsMistake as error:
            # The run itself has not failed. One that has would hold back the catching up that starts by itself.
            mistake = error
            tracker.summary = tracker.summary | {"notes": [f"Refused: {error}"]}
    if mistake:
        raise mistake


@contextmanager
def _downloaded(order: Push) -> Iterator[SourceDataset]:
    """Gives the pushed file as a stored one, or else the reason why it could not be had."""
    try:
        with copy_of(feeds.listed_location(order.url)) as copy:
            source = SourceDataset(order.publisher, order.name, Location(stored=copy.store(UPLOADS_FOLDER)))
    except Refused as failure:
        source = SourceDataset(order.publisher, order.name, unavailable=str(failure))
    try:
        yield source
    finally:
        if source.location:
            default_storage.delete(source.location["stored"])
