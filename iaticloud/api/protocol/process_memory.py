"""Gives the memory of finished downloads back to the system.

The C library keeps what each thread has freed for that thread, so a process would stay as large as its busiest moment.
"""

import ctypes
import gc
import os
import threading

SECONDS_BEFORE_TIDYING = 3
_M_ARENA_MAX = -8  # from malloc.h

_due = threading.Lock()  # held from when a tidying is planned until it starts


def use_one_heap() -> None:
    """Makes all threads and pyarrow allocate from one heap, which can be trimmed. Call it before either has started."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        set_option(_M_ARENA_MAX, 1)


def tidy_soon() -> None:
    """Plans one tidying for all the downloads that end in the next few seconds."""
    if _due.acquire(blocking=False):
        timer = threading.Timer(SECONDS_BEFORE_TIDYING, _tidy)
        timer.daemon = True
        timer.start()


def _tidy() -> None:
    _due.release()
    gc.collect()
    # Only the GNU C library has it, or needs it.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
