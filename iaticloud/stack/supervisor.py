"""Runs functions as child processes, restarts those that end, and leaves none behind.

Children are forked, so that Django and Celery load once instead of once for each. The supervisor must therefore keep
to one thread, and hold no database connection when it starts a child.
"""

import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from pathlib import Path

from celery.platforms import set_process_title

LONGEST_PAUSE_SECONDS = 30
STEADY_SECONDS = 60
LARGEST_LOG_BYTES = 20 << 20
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@dataclass
class Child:
    """One supervised process.

    `run` must end on SIGTERM; after `grace` seconds it is killed. With no `log` it writes to the terminal.
    """

    name: str
    run: Callable[[], object]
    log: Path | None
    grace: float = 8
    stops_last: bool = False

    process: BaseProcess | None = None
    started: float = 0
    restart_at: float = 0
    failures: int = 0  # in a row, without a steady spell between them


class Supervisor:
    def __init__(self) -> None:
        self.children: list[Child] = []
        # Nothing is ever written to it: children read it to learn that the supervisor has gone, however that happened.
        self._lifeline, self._held_end = os.pipe()

    def add(self, child: Child) -> None:
        """Starts a child, and looks after it from now on."""
        self.children.append(child)
        self._start(child)

    def tend(self) -> Iterator[Child]:
        """Restart the children that are due, and yield those that have just ended."""
        now = time.monotonic()
        for child in self.children:
            if child.process is None:
                if now >= child.restart_at:
                    self._start(child)
            elif not child.process.is_alive():
                _kill(child)
                child.failures = 1 if now - child.started > STEADY_SECONDS else child.failures + 1
                child.restart_at = now + min(2 ** (child.failures - 1), LONGEST_PAUSE_SECONDS)
                yield child
            if child.log:
                _rotate(child.log)

    def stop(self) -> None:
        """Stops every child, those marked `stops_last` after the others."""
        for last in (False, True):
            running = [(each, each.process) for each in self.children if each.process and each.stops_last == last]
            asked = time.monotonic()
            for _, process in running:
                process.terminate()
            for child, process in running:
                while process.is_alive() and time.monotonic() < asked + child.grace:
                    time.sleep(0.02)
                _kill(child)

    def _start(self, child: Child) -> None:
        # Held back until the child has handlers of its own, and until we have noted it.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            process = multiprocessing.get_context("fork").Process(target=self._become, args=(child,), name=child.name)
            process.start()
            child.process, child.started = process, time.monotonic()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def _become(self, child: Child) -> None:
        # Its own session, so that Ctrl-C reaches the supervisor alone and its own children can be killed with it.
        os.setsid()
        os.close(self._held_end)
        if child.log:
            with child.log.open("ab") as log:
                os.dup2(log.fileno(), sys.stdout.fileno())
                os.dup2(log.fileno(), sys.stderr.fileno())
        set_process_title(f"iaticloud {child.name}")
        threading.Thread(target=self._end_with_supervisor, args=(child.grace,), daemon=True).start()
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: sys.exit())
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        child.run()

    def _end_with_supervisor(self, grace: float) -> None:
        os.read(self._lifeline, 1)
        os.killpg(0, signal.SIGTERM)
        time.sleep(grace)
        os.killpg(0, signal.SIGKILL)


def _kill(child: Child) -> None:
    """The child, and whatever it started."""
    if child.process and child.process.pid:
        child.process.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.process.pid, signal.SIGKILL)
        child.process.join()
        child.process.close()
    child.process = None


def _rotate(log: Path) -> None:
    """By copying, because the child keeps the file open."""
    with suppress(OSError):
        if log.stat().st_size > LARGEST_LOG_BYTES:
            shutil.copyfile(log, log.with_suffix(".old.log"))
            os.truncate(log, 0)
