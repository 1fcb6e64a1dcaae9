"""The process that stops a local Solr once nobody has used it for a while, and then ends too.

`LocalSolr.running` starts it as `python -m solr.lingering FOLDER CACHE LOCK`. LOCK is the descriptor of a lock that it
holds while it lives, so that a folder has only one.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from solr.server import LocalSolr, alone

# Shorter than a command takes to start, so that none meets the Solr of a home that has been moved or replaced.
POLL_SECONDS = 0.2


def watch(server: LocalSolr, own_lock: int) -> None:
    """Waits until Solr is unused and its time is up, or its folder has gone, and stops it."""
    # These two stay open, and so stay the same files whatever becomes of their paths.
    users = os.open(server.users_lock, os.O_RDONLY)
    data = os.open(server.data, os.O_RDONLY)
    process = None
    while True:
        is_in_place = _is_at(data, server.data) and _is_at(users, server.users_lock)
        if is_in_place:
            process = server.process() or process
        with alone(users) as is_unused:
            if is_unused and not is_in_place:
                _kill(process)
                break
            if is_unused and (server.process() is None or time.time() >= os.fstat(users).st_mtime):
                server.halt()
                # Before the next user is let in, who must see that another watcher is needed.
                os.close(own_lock)
                break
        time.sleep(POLL_SECONDS)


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except OSError:
        return False


def _kill(process: psutil.Process | None) -> None:
    """In an orderly stop, Solr would write to paths that are gone, or are another home's by now."""
    if process:
        with suppress(psutil.NoSuchProcess):
            process.kill()


if __name__ == "__main__":
    folder, cache, lock = sys.argv[1:]
    watch(LocalSolr(Path(folder), Path(cache)), int(lock))
