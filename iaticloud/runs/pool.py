"""Spreads a job's steps over this machine's processors."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple, Protocol

from django.conf import settings
from django.db import connections

from iaticloud.errors import Interrupted
from iaticloud.runs.tracking import Tracker

StepFunction = Callable[[Any], Any]


class Lost(NamedTuple):
    """In place of the result of a step that could not be done."""

    payload: Any
    reason: str


class Pool(Protocol):
    """Runs a module-level function on each payload. Payloads and results are JSON values."""

    shares_files: bool  # whether the workers see this machine's file system
    may_repeat_steps: bool  # as when a worker that was taken for dead is not

    def run(self, tracker: Tracker, function: StepFunction, payloads: Iterable[Any]) -> Iterator[Any]:
        """Yields the results, in the order in which they finish."""


class InlinePool:
    """Does steps one by one, in this process."""

    shares_files = True
    may_repeat_steps = False

    def run(self, tracker: Tracker, function: StepFunction, payloads: Iterable[Any]) -> Iterator[Any]:
        return map(function, payloads)


class ProcessPool:
    """Does steps in forked processes, keeping at most two in flight for each."""

    shares_files = True
    may_repeat_steps = False

    def __init__(self, executor: ProcessPoolExecutor) -> None:
        self._executor = executor

    def run(self, tracker: Tracker, function: StepFunction, payloads: Iterable[Any]) -> Iterator[Any]:
        waiting = iter(payloads)
        running: set[Future[Any]] = set()
        try:
            while True:
                room = 2 * settings.WORKERS - len(running)
                running |= {self._executor.submit(function, payload) for payload in islice(waiting, room)}
                if not running:
                    return
                finished, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
                tracker.advance(0)
                yield from (future.result() for future in finished)
        except BrokenProcessPool:
            raise Interrupted("A worker process was killed. Nothing is lost: run the command again.") from None
        finally:
            # The run's lock must outlast its steps.
            wait([future for future in running if not future.cancel()])


@contextmanager
def process_pool() -> Iterator[Pool]:
    """Yields a pool of processes. Enter it before starting a run: forking needs no thread or connection open."""
    connections.close_all()
    gc.freeze()
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(settings.WORKERS, context, initializer=_prepare_worker) as executor:
        executor.submit(int).result()  # the first submission forks every worker
        yield ProcessPool(executor)


def _prepare_worker() -> None:
    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Steps allocate millions of short-lived containers and hardly any cycles.
    gc.set_threshold(50_000)
    threading.Thread(target=exit_with_parent, daemon=True).start()
