"""The IATI tasks. Each holds delivery policy only, and returns counts."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from celery import current_task, shared_task

from direct_indexing.jobs import operations, recovery, syncing
from direct_indexing.jobs.job import Job
from direct_indexing.jobs.operations import Summary
from direct_indexing.ledger.index_state import LOCK
from direct_indexing.models import Draft
from direct_indexing.push import drafts
from direct_indexing.push.carrying_out import carry_out
from direct_indexing.push.orders import Drop, Push
from direct_indexing.quality import validating
from direct_indexing.tables import snapshots
from iaticloud.celery import app
from iaticloud.errors import SourceDown
from iaticloud.models import Run
from iaticloud.outages import OUTAGES
from iaticloud.runs.cancelling import revoke_everything
from iaticloud.runs.steps import CeleryPool
from iaticloud.runs.tracking import Busy, release_dead, tracked
from iaticloud.stack import dispatch
from iaticloud.stack.dispatch import QueueDown
from iaticloud.text.flags import flag

CoreName = Literal["activity", "transaction", "budget", "result", "organisation", "dataset", "publisher", "flow"]

# Acknowledged early: a long task would be delivered twice, and `resume_interrupted` makes up for a lost one.
RETRIED: dict[str, Any] = {
    "autoretry_for": (*OUTAGES, SourceDown),
    "retry_backoff": recovery.FIRST_RETRY_SECONDS,
    "retry_backoff_max": 300,
    "retry_jitter": False,
    "max_retries": 6,
}
# Pushes share a worker's threads with cancelling. Those that wait for the ledger must leave threads for drafts, and
# drafts must leave some too. By whether the order is for a draft:
_PUSH_SLOTS = {False: threading.BoundedSemaphore(4), True: threading.BoundedSemaphore(4)}
SECONDS_TO_NEXT_SLOT = 5
# After this long, validation goes to the back of the queue.
VALIDATION_SECONDS = 60


def _run(kind: str, service: Callable[..., Summary], **arguments: Any) -> Summary:
    """Jobs on the ledger wait their turn, while the workers on the `work` queue do their steps."""
    with tracked(kind, LOCK, arguments, wait=True, task=current_task.name) as tracker:
        summary = service(Job(tracker, CeleryPool()), **arguments)
    _queue_validation()
    return summary


def _queue_validation() -> None:
    # If Redis is down, `resume_interrupted` queues it later.
    with suppress(QueueDown):
        if validating.is_due():
            dispatch.queue(validate_datasets.name, {})


@shared_task(**RETRIED)
def start(update: bool = True, drop: bool = True) -> Summary:
    kind = "update" if flag(update) else "rebuild"
    release_dead()
    if same := Run.objects.filter(area=LOCK, kind=kind, state=Run.State.RUNNING).first():
        raise Busy(f"{same} is still working, so another was not started.")
    return _run(kind, syncing.sync, update=flag(update), drop=flag(drop))


@shared_task(**RETRIED)
def subtask_dataset_metadata(update: bool = True) -> Summary:
    return _run("dataset metadata", syncing.sync, update=flag(update))


@shared_task(**RETRIED)
def subtask_publisher_metadata() -> Summary:
    return _run("publisher metadata", syncing.sync_publishers)


@shared_task(name="direct_indexing.metadata.dataset.subtask_process_dataset", **RETRIED)
def subtask_process_dataset(dataset: dict[str, Any], update: bool = True) -> Summary:
    return _run("process dataset", operations.process_described, dataset=dataset, update=flag(update))


@shared_task(**RETRIED)
def clear_all_cores() -> Summary:
    return _run("clear all cores", operations.clear_all)


@shared_task(**RETRIED)
def clear_cores_with_name(core: CoreName) -> Summary:
    return _run("clear core", operations.clear_core, core=core)


@shared_task(**RETRIED)
def fcdo_replace_partial_url(find_url: str, replace_url: str) -> Summary:
    return _run("replace URLs", operations.replace_urls, find_url=find_url, replace_url=replace_url)


@shared_task(**RETRIED)
def index_custom_dataset(url: str, title: str, name: str, org: str) -> Summary:
    return _run("index custom dataset", operations.index_custom, url=url, title=title, name=name, org=org)


@shared_task(**RETRIED)
def index_uploaded_dataset(stored: str, title: str, name: str, org: str) -> Summary:
    return _run("index uploaded dataset", operations.index_uploaded, stored=stored, title=title, name=name, org=org)


@shared_task(**RETRIED)
def remove_custom_dataset(name: str, org: str, dataset_id: str = "") -> Summary:
    return _run("remove custom dataset", operations.remove_custom, name=name, org=org, dataset_id=dataset_id)


@shared_task(**RETRIED)
def reindex_datasets(datasets: list[int]) -> Summary:
    return _run("re-index datasets", operations.reindex, datasets=datasets)


@shared_task(**RETRIED)
def remove_datasets(datasets: list[int]) -> Summary:
    return _run("remove datasets", operations.remove, datasets=datasets)


@shared_task(**RETRIED)
def retry_unindexed_valid_datasets() -> Summary:
    return _run("retry datasets", operations.retry_unindexed)


@shared_task(**RETRIED)
def refresh_codelists() -> Summary:
    return _run("refresh codelists", operations.refresh_codelists)


@shared_task(**RETRIED)
def catch_up() -> Summary:
    return _run("catch up", operations.catch_up)


@shared_task(**RETRIED)
def aida_async_index(
    dataset: dict[str, Any] | None, publisher: str, ds_name: str, ds_url: str, draft: bool = False, asked: float = 0
) -> Summary:
    return _push(Push.checked(dataset or {}, publisher, ds_name, ds_url, flag(draft), asked or time.time()))


@shared_task(**RETRIED)
def aida_async_drop(
    ds_name: str = "", draft: bool = False, ds_id: str = "", publisher: str = "", asked: float = 0
) -> Summary:
    return _push(Drop(publisher, ds_name, ds_id, flag(draft), asked or time.time()))


def _push(order: Push | Drop) -> Summary:
    slots = _PUSH_SLOTS[order.is_draft]
    if not slots.acquire(blocking=False):
        current_task.apply_async(kwargs=order.task_arguments(), countdown=SECONDS_TO_NEXT_SLOT)
        return {"queued_again": 1}
    try:
        summary = carry_out(order)
    finally:
        slots.release()
    _queue_validation()
    return summary


@shared_task(**RETRIED)
def validate_datasets() -> Summary:
    if not validating.is_due():
        return {"validated": 0}
    try:
        summary = validating.validate_in_background(VALIDATION_SECONDS)
    except Busy:
        return {"validated": 0}
    if summary["left"]:
        _queue_validation()
    return summary


@shared_task(**RETRIED)
def expire_drafts() -> Summary:
    if not Draft.objects.exists():
        return {"expired": 0}
    with tracked("expire drafts", drafts.LOCK, wait=True) as tracker:
        tracker.summary = drafts.tidy()
    return tracker.summary


@shared_task(**RETRIED)
def write_snapshot() -> Summary:
    return _run("snapshot", snapshots.publish)


@shared_task(ignore_result=True, track_started=False)
def resume_interrupted() -> None:
    if work := recovery.unfinished_work():
        task, arguments = work
        app.tasks[task].apply_async(kwargs=arguments)
    else:
        _queue_validation()


@shared_task
def revoke_all_tasks() -> dict[str, int]:
    return revoke_everything()
