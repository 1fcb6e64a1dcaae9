"""Decides what is left undone after a crash, a change of rates or an upgrade."""

import json
from datetime import timedelta
from itertools import takewhile
from typing import Any

from django.utils import timezone

from direct_indexing.cores import CORES
from direct_indexing.indexing import LOCK
from direct_indexing.ledger import rates, standing
from direct_indexing.models import Dataset, Entry
from direct_indexing.reading.records import READER_VERSION
from iaticloud.models import Run
from iaticloud.runs import DIED, SILENCE, is_dead, release_dead
from iaticloud.search import get_solr
from solr import collections

Work = tuple[str, dict[str, Any]]  # a task and its arguments

CATCH_UP = "direct_indexing.tasks.catch_up"
FIRST_RETRY_SECONDS = 5
# A job that has killed its process more often than this is left alone.
RESUMPTIONS = 3
RUNS_CONSIDERED = 50
# After a run has failed or been cancelled, nothing starts by itself for this long.
PAUSE = timedelta(hours=1)


def unfinished_work() -> Work | None:
    release_dead()
    runs = Run.objects.filter(area=LOCK)
    if not (recent := list(runs[:RUNS_CONSIDERED])) or runs.filter(finished=None).exists():
        return None
    for attempts in reversed(_interrupted_jobs(recent)):
        if _is_due(attempts):
            return _work(attempts[0])
    last = recent[0]
    if last.state != Run.State.DONE and timezone.now() - last.heartbeat < PAUSE:
        return None
    is_behind = (
        Entry.objects.filter(pending=True).exists()
        or Dataset.objects.filter(pending=True).exists()
        or (Entry.objects.exists() and (rates.have_changed() or standing.lists_have_changed()))
        or Dataset.objects.filter(status=Dataset.Status.INDEXED).exclude(reader_version=READER_VERSION).exists()
        or collections.outdated(get_solr(), CORES)
    )
    return (CATCH_UP, {}) if is_behind else None


def is_half_written() -> bool:
    """Whether a run stopped while it was writing. Solr shows what it had sent once it has been restarted."""
    if not Entry.objects.filter(pending=True, sent=True).exists():
        return False
    recent = Run.objects.filter(area=LOCK)[:RUNS_CONSIDERED]
    ended = next((run for run in recent if run.finished or is_dead(run)), None)
    return ended is not None and ended.state != Run.State.DONE


def _work(run: Run) -> Work:
    # A command's files may be gone, but whatever it had read is in the ledger.
    return (run.task, run.arguments) if run.task else (CATCH_UP, {})


def _removes(run: Run) -> bool:
    return run.task.rpartition(".")[2].startswith(("clear_", "remove_"))


def _interrupted_jobs(recent: list[Run]) -> list[list[Run]]:
    """For each job whose last run was interrupted, those that were in a row. Everything is newest first.

    One crash can interrupt several jobs, and others may run before they are resumed. But resuming must not undo what
    an operator has done since: a cancellation, a removal, or the loading of what was being removed.
    """
    by_job: dict[str, list[Run]] = {}
    has_loaded = False
    for run in recent:
        is_done = run.state == Run.State.DONE
        if run.state == Run.State.CANCELLED or (is_done and _removes(run)):
            break
        has_loaded |= is_done and run.task != CATCH_UP
        if not (has_loaded and _removes(run)):
            by_job.setdefault(json.dumps(_work(run), sort_keys=True), []).append(run)
    in_a_row = (list(takewhile(lambda run: run.state == Run.State.INTERRUPTED, runs)) for runs in by_job.values())
    return list(filter(None, in_a_row))


def _is_due(attempts: list[Run]) -> bool:
    last = attempts[0]
    if sum(run.error == DIED for run in attempts) > RESUMPTIONS:
        return False
    # After an outage the task retries by itself, unless that was lost too. So this waits twice as long as it would.
    seconds = min(FIRST_RETRY_SECONDS * 2 ** len(attempts), PAUSE.total_seconds())
    pause = max(timedelta(seconds=seconds), SILENCE)
    return last.error == DIED or timezone.now() - (last.finished or last.heartbeat) > pause
