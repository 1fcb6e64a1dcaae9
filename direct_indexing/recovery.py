"""Decides what is left undone after a crash, a change of rates or an upgrade."""

from datetime import timedelta
from itertools import takewhile
from typing import Any

from django.utils import timezone

from direct_indexing.cores import CORES
from direct_indexing.indexing import LOCK
from direct_indexing.ledger import rates
from direct_indexing.models import Dataset, Entry
from direct_indexing.reading.records import READER_VERSION
from iaticloud.models import Run
from iaticloud.runs import release_dead
from iaticloud.search import get_solr
from solr import collections

CATCH_UP = "direct_indexing.tasks.catch_up"
RESUMPTIONS = 3
# After a run has failed or been cancelled, nothing starts by itself for this long.
PAUSE = timedelta(hours=1)


def unfinished_work() -> tuple[str, dict[str, Any]] | None:
    """The task to send, with its arguments."""
    release_dead()
    runs = Run.objects.filter(area=LOCK)
    if not (recent := list(runs[: RESUMPTIONS + 1])) or runs.filter(finished=None).exists():
        return None
    last = recent[0]
    interrupted = list(takewhile(lambda run: run.state == Run.State.INTERRUPTED, recent))
    if 0 < len(interrupted) <= RESUMPTIONS:
        # A command's files may be gone, but whatever it had read is in the ledger.
        return (last.task, last.arguments) if last.task else (CATCH_UP, {})
    if last.state != Run.State.DONE and timezone.now() - last.heartbeat < PAUSE:
        return None
    is_behind = (
        (Entry.objects.exists() and rates.have_changed())
        or Dataset.objects.filter(status=Dataset.Status.INDEXED).exclude(reader_version=READER_VERSION).exists()
        or collections.outdated(get_solr(), CORES)
    )
    return (CATCH_UP, {}) if is_behind else None
