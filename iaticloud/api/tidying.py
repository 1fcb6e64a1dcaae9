"""Gives the memory of finished downloads back to the system.

The C library keeps what each thread has freed for that thread, so a process would stay as large as its busiest moment.
"""

import ctypes
import gc
import sys
import threading

SECONDS_BEFORE_TIDYING = 3

_due = threading.Lock()  # held from when a tidying is planned until it starts


def tidy_soon() -> None:
    """Plans one tidying for all the downloads that end in the next few seconds."""
    if _due.acquire(blocking=False):
        timer = threading.Timer(SECONDS_BEFORE_TIDYING, _tidy)
        timer.daemon = True
        timer.start()


def _tidy() -> None:
    _due.release()
    gc.collect()
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    # Only the GNU C library has it, or needs it.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
