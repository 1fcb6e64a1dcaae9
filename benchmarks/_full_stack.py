"""Drives an installation under `serve` through loads and updates, and waits for its validation."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

from benchmarks._memory import MemoryWatch
from harness.servers import background
from harness.site import Site

SECONDS_BETWEEN_NOTICES = 60
# Beat starts validation within a minute, and the workers report on it every minute.
VALIDATION_STALL_SECONDS = 300
UPDATE_SECONDS = 1800

_UPDATE = f"""
import json, time
from direct_indexing.tasks import start
started = time.perf_counter()
summary = start.delay(update=True, drop=True).get({UPDATE_SECONDS}, interval=0.1)
print(json.dumps(summary | {{"seconds": time.perf_counter() - started}}))
"""
_STORED = "SELECT coalesce(sum(size), 0) / 1e6 FROM direct_indexing_dataset WHERE stored_file != ''"
_UNVALIDATED = f"{_STORED} AND json_extract(validation, '$.file_hash') IS NOT file_hash"
_PHASE = "SELECT phase, done, total FROM iaticloud_run WHERE kind = 'update' AND finished IS NULL"


def say(line: str) -> None:
    print(f"[{time.strftime('%X')}] {line}", file=sys.stderr, flush=True)


@dataclass
class FullStack:
    site: Site
    url: str
    memory: MemoryWatch

    def sync(self, phases: Counter[str]) -> bool:
        """Run the command, add its seconds to `phases`, and return whether it succeeded."""
        log = self.site.home / "sync.out"
        command = self.site.command("sync", "--traceback")
        with (
            log.open("w") as out,
            background(command, signal.SIGINT, env=self.site.env, stdout=out, stderr=subprocess.STDOUT) as process,
        ):
            self.memory.include("the sync command", process.pid)
            started = noticed = time.monotonic()
            counted = 0
            while process.poll() is None:
                time.sleep(0.5)
                phase, done, total = self._first_row(_PHASE) or ("", 0, 0)
                elapsed = round(time.monotonic() - started)
                phases[phase or "Starting and ending"] += elapsed - counted
                counted = elapsed
                if time.monotonic() - noticed > SECONDS_BETWEEN_NOTICES:
                    noticed = time.monotonic()
                    say(f"{phase}: {done:,} of {total:,}")
        say(f"sync ended with {process.returncode}:\n{log.read_text()[-1500:]}")
        return process.returncode == 0

    def update(self) -> dict[str, Any]:
        """Run the three-hourly task on the workers, and return its summary with its `seconds`."""
        return json.loads(self.site.python(_UPDATE).splitlines()[-1])

    def megabytes(self) -> float:
        """Of the XML that has been loaded."""
        return self.site.rows(_STORED)[0][0]

    def unvalidated_megabytes(self) -> float:
        return self.site.rows(_UNVALIDATED)[0][0]

    def await_validation(self, seconds: float) -> float:
        """Returns the megabytes that are left when validation has ended or stalled, or the time is up."""
        started = advanced = time.monotonic()
        left = self.unvalidated_megabytes()
        while left and time.monotonic() < min(started + seconds, advanced + VALIDATION_STALL_SECONDS):
            time.sleep(2)
            before, left = left, self.unvalidated_megabytes()
            if left != before:
                advanced = time.monotonic()
                say(f"{left:,.0f} MB are still to be validated.")
        return left

    def _first_row(self, query: str) -> Any:
        try:
            return next(iter(self.site.rows(query)), None)
        except sqlite3.OperationalError:
            # A look at the progress is not worth the end of a load.
            return None
