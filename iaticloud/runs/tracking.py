"""Records long jobs, shows their progress, and lets only one at a time hold a lock."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

import psutil
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import IntegrityError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from iaticloud.console.terminal import ShowProgress
from iaticloud.errors import Interrupted, Refused
from iaticloud.models import CancelledTask, Run, Step
from iaticloud.outages import DATABASE_OUTAGES, is_outage
from iaticloud.runs import task_results

logger = logging.getLogger(__name__)

SILENCE = timedelta(seconds=settings.RUN_SILENCE_SECONDS)
HEARTBEAT_SECONDS = SILENCE.total_seconds() / 9
DIED = "Its process stopped."
CANCELLED = "Cancelled."
CANCELLED_LATE = "Cancelled when its work was all but done, so what it changed stands."
# How the phase of a waiting run begins if it goes before the others.
NEXT_AFTER = "Next after"
# Added to the name of a lock by a run that has lent it.
_LENT = " (lent)"
SECONDS_BETWEEN_SAVES = 0.5
# Redis hands out again, after an hour, a retry that a killed worker was holding.
RETRY_LOST_AFTER = timedelta(minutes=65)


class Busy(Refused):
    """Another run holds the lock."""


class Cancelled(Refused):
    """An operator cancelled the run."""


class Tracker:
    """A running job's handle on its run: it reports progress, and learns of a cancellation."""

    def __init__(self, run: Run, show: ShowProgress | None) -> None:
        self.run = run
        self.summary: dict[str, Any] = {}
        self._show = show
        self._saved = 0.0

    def phase(self, name: str, total: int = 0) -> None:
        """Starts a named part of the job, which has `total` units of work."""
        self.run.phase, self.run.done, self.run.total = name, 0, total
        self._save(phase=name, phase_started=timezone.now())
        if self._show:
            self._show(name, 0, total)

    def advance(self, amount: int = 1) -> None:
        """Count work as done. Raises `Cancelled` once the run has been cancelled."""
        self.run.done += amount
        if time.monotonic() - self._saved > SECONDS_BETWEEN_SAVES:
            self._save()
        if self._show and amount:
            self._show(self.run.phase, self.run.done, self.run.total)

    def _save(self, **changes: Any) -> None:
        self._saved = time.monotonic()
        running = Run.objects.filter(pk=self.run.pk, state=Run.State.RUNNING)
        if not running.update(done=self.run.done, total=self.run.total, **changes):
            raise Cancelled(f"{self.run} was cancelled.")


@contextmanager
def beating(row: QuerySet[Any]) -> Iterator[None]:
    """Keep a row's `heartbeat` fresh, so that others can tell slow work from dead work."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):
                row.update(heartbeat=timezone.now())
            connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


def record_end(write: Callable[[], object]) -> None:
    """Calls `write` now, or else once the database is back: until then, others wait for work that has ended."""

    def keep_trying() -> None:
        while True:
            try:
                write()
                return
            except DATABASE_OUTAGES:
                time.sleep(0.5)
            finally:
                connection.close()

    try:
        write()
    except DATABASE_OUTAGES as error:
        logger.warning("The end of the work will be recorded when the database is back: %s", error)
        threading.Thread(target=keep_trying, daemon=True).start()


@contextmanager
def tracked(
    kind: str,
    lock: str | None = None,
    arguments: dict[str, Any] | None = None,
    show: ShowProgress | None = None,
    wait: bool = False,
    task: str = "",
    goes_first: bool = False,
) -> Iterator[Tracker]:
    """Record the block as a run. If the lock is held, raise `Busy`, or with `wait` take it when it comes free.

    A run that `goes_first` takes it before the other runs that are waiting.
    """
    run = Run.objects.create(
        kind=kind,
        area=lock or "",
        task=task,
        task_id=task_results.current_id(),
        arguments=arguments or {},
        host=socket.gethostname(),
        process=os.getpid(),
    )
    tracker = Tracker(run, show)
    row = Run.objects.filter(pk=run.pk)
    state, error = Run.State.DONE, ""

    def end() -> None:
        row.filter(state=Run.State.RUNNING).update(state=state, error=error)
        row.update(lock=None, finished=timezone.now(), done=run.done, summary=tracker.summary)

    try:
        with beating(row):
            _begin_attempt(run)
            if lock:
                _take(lock, tracker, wait, goes_first)
            yield tracker
        if row.filter(state=Run.State.CANCELLED).update(error=CANCELLED_LATE):
            raise Cancelled(f"{run}: {CANCELLED_LATE}")
    except BaseException as failure:
        if isinstance(failure, Exception) and not isinstance(failure, Cancelled) and _is_cancelled(run):
            # An outage would make the task try again.
            raise Cancelled(f"{run} was cancelled.") from failure
        if isinstance(failure, Cancelled | KeyboardInterrupt):
            state = Run.State.CANCELLED
        elif is_outage(failure):
            state = Run.State.INTERRUPTED
        else:
            state = Run.State.FAILED
        error = str(failure) or type(failure).__name__
        raise
    finally:
        record_end(end)


def _begin_attempt(run: Run) -> None:
    """End the wait for a retry of the run's task, and raise `Cancelled` if that task has been cancelled."""
    if not run.task_id:
        return
    Run.objects.filter(task_id=run.task_id).update(retry_at=None)
    if CancelledTask.objects.filter(task_id=run.task_id).exists():
        raise Cancelled(f"{run} was cancelled before it began.")


def _is_cancelled(run: Run) -> bool:
    try:
        return Run.objects.filter(pk=run.pk, state=Run.State.CANCELLED).exists()
    except DatabaseError:
        return False


def expect_retry(task_id: str, due: datetime) -> None:
    """Note on a task's latest run when the task will try again."""
    latest = Run.objects.filter(task_id=task_id).values("pk")[:1]
    Run.objects.filter(pk__in=latest).exclude(task_id__in=CancelledTask.objects.values("task_id")).update(retry_at=due)


def awaiting_retry() -> QuerySet[Run]:
    """Returns the runs whose task is going to try again."""
    return Run.objects.filter(retry_at__gt=timezone.now() - RETRY_LOST_AFTER)


def cancel_all() -> int:
    """Cancels every run, and returns how many. Each stops at its next step, and keeps its lock until it has."""
    return Run.objects.filter(state=Run.State.RUNNING).update(state=Run.State.CANCELLED, error=CANCELLED)


def release_dead() -> None:
    """Mark the runs whose process has gone as interrupted, and free their locks."""
    for run in Run.objects.filter(finished=None):
        if is_dead(run):
            row = Run.objects.filter(pk=run.pk)
            row.filter(state=Run.State.RUNNING).update(state=Run.State.INTERRUPTED, error=DIED)
            row.update(lock=None, finished=timezone.now())
            was_delivered_again = Run.objects.filter(task_id=run.task_id, pk__gt=run.pk).exists()
            if not was_delivered_again:
                task_results.fail_started(Interrupted(DIED), task_id=run.task_id)


def is_dead(work: Run | Step) -> bool:
    """Returns whether the work's process has gone: at once on this machine, and elsewhere after a long silence."""
    if work.heartbeat < timezone.now() - SILENCE:
        return True
    try:
        return work.host == socket.gethostname() and psutil.Process(work.process).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_for_steps(steps: QuerySet[Step]) -> None:
    """Waits until no live process is still doing one of the steps."""
    while not all(map(is_dead, steps.filter(state=Step.State.RUNNING).defer("payload"))):
        time.sleep(0.2)


@contextmanager
def making_way(tracker: Tracker) -> Iterator[None]:
    """Lends the run's lock to the runs that go first, while the block does nothing that needs it. Others still wait."""
    lock = tracker.run.area
    Run.objects.filter(pk=tracker.run.pk).update(lock=lock + _LENT)
    yield
    _take(lock, tracker, wait=True, goes_first=True)


def _take(lock: str, tracker: Tracker, wait: bool, goes_first: bool) -> None:
    waiting_for = NEXT_AFTER if goes_first else "Waiting for"
    while True:
        release_dead()
        if _try_to_take(lock, tracker.run, goes_first):
            break
        if holder := Run.objects.filter(lock__in=(lock, lock + _LENT)).exclude(pk=tracker.run.pk).first():
            if not wait:
                Run.objects.filter(pk=tracker.run.pk).delete()
                raise Busy(f"{holder} is still working. Try again when it has finished.")
            phase = f"{waiting_for} {holder}"[:100]
            if tracker.run.phase != phase:
                tracker.phase(phase)
        time.sleep(0.3)
        tracker.advance(0)
    if tracker.run.phase:
        tracker.phase("Starting")
    # The workers of a run that died may still be writing.
    orphans = Step.objects.filter(run__area=lock)
    wait_for_steps(orphans)
    orphans.delete()


def _try_to_take(lock: str, run: Run, goes_first: bool) -> bool:
    is_next = Q(area=lock, lock=None, state=Run.State.RUNNING, phase__startswith=NEXT_AFTER)
    try:
        with transaction.atomic():
            Run.objects.filter(pk=run.pk).update(lock=lock)
            # Asked only now, so that the lock cannot be lent between the question and the taking.
            must_yield = not goes_first and Run.objects.filter(is_next | Q(lock=lock + _LENT)).exists()
            transaction.set_rollback(must_yield)
    except IntegrityError:
        return False
    return not must_yield
