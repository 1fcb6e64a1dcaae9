"""Each module has `run(solr_url, scratch)`, which yields figures. `python3 run.py benchmark NAME` runs one."""

import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

import psutil

from harness.site import Site


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    target: str = ""


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def peak_megabytes(
    site: Site, *arguments: object, caps: Mapping[int, int] | None = None, statuses: tuple[int, ...] = (0,)
) -> float:
    """The largest resident size that the command, or any one of its workers, reaches. `caps` are by `RLIMIT_`."""
    peak = 0
    finished = threading.Event()
    process = subprocess.Popen(
        site.command(*arguments), env=site.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    for resource, most in (caps or {}).items():
        psutil.Process(process.pid).rlimit(resource, (most, most))

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.02):
            with suppress(psutil.Error):
                command = psutil.Process(process.pid)
                peak = max(peak, *(each.memory_info().rss for each in (command, *command.children())))

    threading.Thread(target=watch, daemon=True).start()
    errors = process.communicate()[1]
    finished.set()
    if process.returncode not in statuses or b"Traceback" in errors:
        raise RuntimeError(errors.decode())
    return peak / 1e6
