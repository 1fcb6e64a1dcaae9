"""Spreads a run's steps over Celery workers.

The broker only carries a step's id, and may lose or repeat it. The database says what has been done, so the run that
waits here can send a step again when its message, or its worker, has gone.
"""

import os
import socket
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import islice
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError as BrokerError

from iaticloud.celery import app
from iaticloud.errors import Interrupted, Refused
from iaticloud.models import Run, Step
from iaticloud.outages import is_outage
from iaticloud.runs import task_results
from iaticloud.runs.pool import Lost, StepFunction
from iaticloud.runs.tracking import SILENCE, Tracker, beating, is_dead, record_end, wait_for_steps

IN_FLIGHT = 64
DEATHS = 3
ATTEMPTS = 10
POLL_SECONDS = 0.05
# With no step started or finished for this long, the queued ones are sent again.
QUIET_SECONDS = SILENCE.total_seconds() / 6


def perform(step_id: int) -> None:
    """Does a step, on a worker. Whichever delivery claims it first does it, and the others do nothing."""
    row = Step.objects.filter(pk=step_id)
    task_id = task_results.current_id()
    claim: dict[str, Any] = {"host": socket.gethostname(), "process": os.getpid(), "heartbeat": timezone.now()}
    waiting = row.filter(state=Step.State.QUEUED, run__in=Run.objects.filter(state=Run.State.RUNNING))
    if not waiting.update(state=Step.State.RUNNING, attempts=F("attempts") + 1, task_id=task_id, **claim):
        return
    # Should we have been taken for dead, the step is another worker's by now.
    row = row.filter(host=claim["host"], process=claim["process"], state=Step.State.RUNNING)
    try:
        step = row.get()
        with beating(row):
            result = import_string(step.function)(step.payload)
    except Exception as error:
        state = Step.State.DELAYED if is_outage(error) else Step.State.FAILED
        record_end(partial(row.update, state=state, error=f"{type(error).__name__}: {error}"))
        raise
    record_end(partial(row.update, state=Step.State.DONE, result=result))


class CeleryPool:
    """Does steps on the Celery workers, and sends again those that are lost or delayed."""

    shares_files = False
    may_repeat_steps = True

    def run(self, tracker: Tracker, function: StepFunction, payloads: Iterable[Any]) -> Iterator[Any]:
        name = f"{function.__module__}.{function.__name__}"
        steps = Step.objects.filter(run=tracker.run)
        waiting = iter(payloads)
        deaths: Counter[int] = Counter()
        in_flight, last_seen, quiet_since = 0, None, time.monotonic()
        try:
            while True:
                # A few at a time, because making a payload may mean copying a file.
                fresh = [
                    Step.objects.create(run=tracker.run, function=name, payload=each)
                    for each in islice(waiting, min(4, IN_FLIGHT - in_flight))
                ]
                for step in fresh:
                    _send(step.pk)
                in_flight += len(fresh)
                if not in_flight:
                    return
                started = list(steps.exclude(state=Step.State.QUEUED).defer("payload"))
                for step in started:
                    for result in _collect(step, deaths):
                        in_flight -= 1
                        yield result
                seen = [(step.pk, step.state) for step in started]
                if seen != last_seen:
                    last_seen, quiet_since = seen, time.monotonic()
                elif time.monotonic() - quiet_since > QUIET_SECONDS:
                    quiet_since = time.monotonic()
                    overdue = steps.filter(state=Step.State.QUEUED, heartbeat__lt=timezone.now())
                    for step_id in overdue.values_list("pk", flat=True)[:8]:
                        _send(step_id)
                tracker.advance(0)
                if not fresh:
                    time.sleep(POLL_SECONDS)
        finally:
            steps.filter(state=Step.State.QUEUED).delete()
            wait_for_steps(steps)
            steps.delete()


def _collect(step: Step, deaths: Counter[int]) -> Iterator[Any]:
    """The step's result, if it has one by now."""
    row = Step.objects.filter(pk=step.pk, state=step.state)
    if step.state == Step.State.DONE:
        row.delete()
        yield step.result
    elif step.state == Step.State.FAILED:
        raise Refused(f"A step failed: {step.error}")
    elif step.state == Step.State.DELAYED:
        if step.attempts >= ATTEMPTS:
            raise Interrupted(f"Gave up after {ATTEMPTS} tries: {step.error}")
        _requeue(row, step.pk, delay=min(2**step.attempts, 60))
    elif is_dead(step):
        deaths[step.pk] += 1
        if deaths[step.pk] < DEATHS:
            _requeue(row, step.pk)
        else:
            lost = Lost(step.payload, f"It stopped its worker {DEATHS} times.")
            Step.objects.filter(pk=step.pk).delete()
            yield lost


def _requeue(row: QuerySet[Step], step_id: int, delay: int = 0) -> None:
    # A queued step's heartbeat is the time at which it is due.
    if row.update(state=Step.State.QUEUED, heartbeat=timezone.now() + timedelta(seconds=delay)):
        _send(step_id, delay)


def _send(step_id: int, delay: int = 0) -> None:
    # While the broker is down the step stays queued, and is sent again later.
    with suppress(BrokerError):
        app.send_task(
            "iaticloud.tasks.perform_step", (step_id,), queue="work", countdown=delay or None, ignore_result=True
        )
