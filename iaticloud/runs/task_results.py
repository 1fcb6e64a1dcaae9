"""Writes the end of a task into Celery's results where no worker will."""

import json
from collections.abc import Iterable
from typing import Any

from celery import current_task, states
from celery.exceptions import TaskRevokedError
from django.utils import timezone
from django_celery_results.models import TaskResult


def current_id() -> str:
    """Returns the id of the task that this thread is running, or an empty text outside a task."""
    if not current_task:
        return ""
    return current_task.request.id or ""


def ending(status: str, error: Exception) -> dict[str, Any]:
    """Returns the columns of a result that ended with the error, as Celery writes them."""
    kind = type(error)
    described = {"exc_type": kind.__name__, "exc_message": [str(error)], "exc_module": kind.__module__}
    return {
        "status": status,
        "result": json.dumps(described),
        "traceback": None,
        "content_type": "application/json",
        "content_encoding": "utf-8",
        "date_done": timezone.now(),
    }


def ids_in_state(*wanted: str) -> set[str]:
    """Returns the ids of the tasks whose state is one of those."""
    return set(TaskResult.objects.filter(status__in=wanted).values_list("task_id", flat=True))


def fail_started(error: Exception, **which: str) -> None:
    """Fail the matching tasks that still count as started, since their process has gone."""
    TaskResult.objects.filter(status=states.STARTED, **which).update(**ending(states.FAILURE, error))


def revoke_retries(task_ids: Iterable[str]) -> None:
    """Mark as revoked those of the tasks that wait to try again."""
    waiting = TaskResult.objects.filter(task_id__in=task_ids, status=states.RETRY)
    waiting.update(**ending(states.REVOKED, TaskRevokedError("revoked")))
