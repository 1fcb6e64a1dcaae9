"""Beat's scheduler. It keeps no state: each tick reads the periodic tasks, and claims a due one in the database.

So an edit counts within a second, a killed beat forgets nothing, and however many beats share a database, they act as
one: only one of them wins each claim.
"""

import logging
from copy import copy
from typing import Any
from uuid import uuid4

from celery import states
from django.db import Error as DatabaseError
from django.db import close_old_connections, transaction
from django.utils import timezone
from django_celery_beat.models import PeriodicTask
from django_celery_beat.schedulers import DatabaseScheduler, ModelEntry
from django_celery_results.models import TaskResult

from iaticloud.runs import task_results
from iaticloud.stack import dispatch, heartbeats

logger = logging.getLogger(__name__)

TICK_SECONDS = 1


class Scheduler(DatabaseScheduler):
    def setup_schedule(self) -> None:
        """Adds nothing: Celery's own entry for celery.backend_cleanup would overwrite an operator's edits."""

    def tick(self, *args: Any, **kwargs: Any) -> float:
        """Queues the due tasks, and returns the seconds until the next look."""
        # While Redis is down, due tasks stay due.
        if heartbeats.send("beat"):
            try:
                close_old_connections()
                for periodic in due():
                    fire(periodic)
            except (DatabaseError, dispatch.QueueDown) as error:
                logger.warning("Due tasks must wait: %s", error)
        return TICK_SECONDS


def due() -> list[PeriodicTask]:
    """Returns the enabled periodic tasks whose time has come."""
    enabled = PeriodicTask.objects.filter(enabled=True).select_related("interval", "crontab", "solar", "clocked")
    return [periodic for periodic in enabled if _is_due(periodic)]


def _is_due(periodic: PeriodicTask) -> bool:
    row = copy(periodic)
    if row.one_off:
        # Its time counts from when it was enabled, whatever it did before.
        row.last_run_at, row.total_run_count = None, 0
    try:
        return bool(ModelEntry(row).is_due().is_due)
    except DatabaseError:
        raise
    except Exception:  # one broken schedule must not stop the others
        logger.exception("The schedule of %s cannot be read.", periodic.name)
        return False


@transaction.atomic
def fire(periodic: PeriodicTask) -> None:
    """Queue the task, unless it has changed or fired since it was read. The claim is undone if Redis refuses."""
    unchanged = PeriodicTask.objects.filter(
        pk=periodic.pk, enabled=True, total_run_count=periodic.total_run_count, date_changed=periodic.date_changed
    )
    count = periodic.total_run_count + 1
    if not unchanged.update(last_run_at=timezone.now(), total_run_count=count, enabled=not periodic.one_off):
        return
    try:
        logger.info("Queued %s as %s", periodic.name, dispatch.queue_periodic(periodic))
    except (DatabaseError, dispatch.QueueDown):
        raise
    except Exception as error:  # a task that cannot be sent would otherwise stay due, and stop beat at every tick
        TaskResult.objects.create(
            task_id=uuid4(),
            task_name=periodic.task,
            periodic_task_name=periodic.name,
            task_kwargs=periodic.kwargs,
            **task_results.ending(states.FAILURE, error),
        )
