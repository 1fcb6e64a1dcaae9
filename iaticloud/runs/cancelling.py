"""Stops tasks so that they stay stopped: no retry, restart or resumption brings one back."""

import json
from collections.abc import Collection
from contextlib import suppress

from celery import states
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from kombu.exceptions import ChannelError

from iaticloud.celery import app
from iaticloud.models import CancelledTask, Run, Step
from iaticloud.runs import task_results
from iaticloud.runs.tracking import CANCELLED, cancel_all, release_dead

RECENT_RUNS = 50


def revoke_everything() -> dict[str, int]:
    """Cancel the runs and their retries, empty every queue, and revoke what workers hold but have not started."""
    release_dead()
    retries = task_results.ids_in_state(states.RETRY)
    started = task_results.ids_in_state(states.STARTED) - {task_results.current_id()}
    runs_cancelled = cancel_tasks(started | retries) + cancel_all() + _cancel_resumptions()
    purged = _purge_queues()
    # The database knows of retries that a busy worker is too slow to list.
    held = _held_by_workers() | retries
    if held:
        cancel_tasks(held)
        app.control.revoke(list(held))
    return {"runs_cancelled": runs_cancelled, "tasks_removed": purged + len(held)}


@transaction.atomic
def cancel_tasks(task_ids: Collection[str]) -> int:
    """Cancel the runs that these tasks do, or do a step of, and bar the tasks from more. Returns how many runs."""
    CancelledTask.objects.filter(cancelled__lt=timezone.now() - settings.CELERY_RESULT_EXPIRES).delete()
    CancelledTask.objects.bulk_create([CancelledTask(task_id=each) for each in task_ids], ignore_conflicts=True)
    task_results.revoke_retries(task_ids)
    helped = Step.objects.filter(task_id__in=task_ids).values("run")
    theirs = Run.objects.filter(Q(task_id__in=task_ids) | Q(pk__in=helped))
    return _cancel(theirs.filter(Q(state=Run.State.RUNNING) | Q(retry_at__isnull=False)))


def _cancel(runs: QuerySet[Run]) -> int:
    return runs.update(state=Run.State.CANCELLED, error=CANCELLED, retry_at=None)


def _cancel_resumptions() -> int:
    """Cancel each job whose latest run was interrupted, since it would be taken up again."""
    latest: dict[str, Run] = {}
    for run in Run.objects.exclude(task="").defer("summary")[:RECENT_RUNS]:
        latest.setdefault(json.dumps([run.task, run.arguments], sort_keys=True), run)
    return _cancel(Run.objects.filter(pk__in=[run.pk for run in latest.values()], state=Run.State.INTERRUPTED))


def _purge_queues() -> int:
    purged = 0
    with app.connection_for_write() as connection:
        # By name: inside a worker, `control.purge` knows only that worker's own queues.
        for name in settings.CELERY_TASK_QUEUES:
            with suppress(ChannelError):
                purged += connection.default_channel.queue_purge(name) or 0
    return purged


def _held_by_workers() -> set[str]:
    # Not one of the pool's connections: it would be left waiting for a reply, and a process forked later would hang.
    with app.connection_for_write() as connection:
        inspector = app.control.inspect(timeout=0.5, connection=connection)
        reserved = {task["id"] for tasks in (inspector.reserved() or {}).values() for task in tasks}
        scheduled = {task["request"]["id"] for tasks in (inspector.scheduled() or {}).values() for task in tasks}
    return reserved | scheduled
