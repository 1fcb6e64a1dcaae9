"""Keeps runs and task results true to what happens on a worker. Loading this module installs the hooks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from celery import states
from celery.concurrency.thread import TaskPool as ThreadPool
from celery.exceptions import Retry
from celery.signals import celeryd_after_setup, heartbeat_sent, task_retry
from celery.worker import control
from django.db import Error as DatabaseError
from django.db import connection
from django.utils import timezone
from kombu.utils.functional import maybe_list

from iaticloud.celery import app
from iaticloud.errors import Interrupted
from iaticloud.runs import cancelling, task_results, tracking
from iaticloud.stack import heartbeats

logger = logging.getLogger(__name__)


@contextmanager
def _outside_a_task() -> Iterator[None]:
    """For database work in the worker's own thread, which must outlive an outage and keep no connection."""
    try:
        yield
    except DatabaseError as error:
        logger.warning("The database could not be told of a stopped task: %s", error)
    finally:
        connection.close()


@control.control_command(variadic="task_id", signature="[id1 [id2 [... [idN]]]]")
def revoke(state: Any, task_id: Any, terminate: bool = False, signal: str | None = None, **kwargs: Any) -> Any:
    """Celery's command behind Flower's Revoke and Terminate, made to cancel the tasks' runs as well."""
    task_ids = set(maybe_list(task_id) or [])
    with _outside_a_task():
        if terminate:
            cancelling.cancel_tasks(task_ids)
        else:
            cancelling.cancel_tasks(task_ids - task_results.ids_in_state(states.STARTED))
    # A thread cannot be killed. Its run stops at the next step instead.
    can_kill = not isinstance(state.consumer.pool, ThreadPool)
    return control.revoke(state, list(task_ids), terminate and can_kill, signal, **kwargs)


@task_retry.connect
def show_retry(request: Any, reason: Retry, **kwargs: Any) -> None:
    """Let the admin show when a task that met an outage will try again."""
    if isinstance(reason.when, int | float):
        tracking.expect_retry(request.id, timezone.now() + timedelta(seconds=reason.when))


@celeryd_after_setup.connect
def fail_abandoned(sender: str, **kwargs: Any) -> None:
    """Fail the tasks that this worker was running when it last stopped."""
    with _outside_a_task():
        task_results.fail_started(Interrupted(tracking.DIED), worker=sender)


@heartbeat_sent.connect
def show_worker_is_up(**kwargs: Any) -> None:
    """Tell the health check, at each of Celery's heartbeats, that this worker's queues are served."""
    heartbeats.send_for_queues(set(app.amqp.queues.consume_from))
