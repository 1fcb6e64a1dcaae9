"""Decides what is left undone after a crash, a change of rates or an upgrade."""

import json
import sys
from datetime import timedelta
from itertools import takewhile
from typing import Any

from django.utils import timezone

from direct_indexing.cores import CORES
from direct_indexing.jobs.job import command_job
from direct_indexing.ledger import (
    codelists,
    flow_files,
    index_state,
    loading,
    operator_lists,
    pending,
    publishing,
    rates,
)
from direct_indexing.ledger.index_state import LOCK
from direct_indexing.models import Entry
from iaticloud.models import Run
from iaticloud.runs.tracking import DIED, SILENCE, release_dead
from iaticloud.search import get_solr
from solr import collections

Work = tuple[str, dict[str, Any]]  # a task and its arguments

CATCH_UP = "direct_indexing.tasks.catch_up"
# The tasks that take data away. Resuming must neither undo one of these, nor repeat it over what was loaded since.
DESTRUCTIVE_TASKS = {
    f"direct_indexing.tasks.{name}"
    for name in ("clear_all_cores", "clear_cores_with_name", "remove_custom_dataset", "remove_datasets")
}
REMOVE_COMMAND = "remove"  # the kind of its runs, which have no task
FIRST_RETRY_SECONDS = 5
# A job that has killed its process more often than this is left alone.
RESUMPTIONS = 3
RUNS_CONSIDERED = 50
# After a run has failed or been cancelled, nothing starts by itself for this long.
PAUSE = timedelta(hours=1)


def unfinished_work() -> Work | None:
    """Returns the task that should start now, with its arguments: an interrupted job, or else catching up."""
    if is_run_under_way():
        return None
    recent = list(Run.objects.filter(area=LOCK)[:RUNS_CONSIDERED])
    if not recent:
        return None
    for attempts in reversed(_interrupted_jobs(recent)):
        if _is_due(attempts):
            return _work(attempts[0])
    return (CATCH_UP, {}) if _should_catch_up(recent[0]) else None


def _should_catch_up(last: Run) -> bool:
    # Readers get no answers until this is done, so it does not wait out the pause, unless it has just failed itself.
    has_just_failed = last.task == CATCH_UP and timezone.now() - last.heartbeat < SILENCE
    if not has_just_failed and _shows_stopped_update():
        return True
    if last.state != Run.State.DONE and timezone.now() - last.heartbeat < PAUSE:
        return False
    return (
        pending.exists()
        or flow_files.are_lacking()
        or index_state.current().is_stopped()
        or (Entry.objects.exists() and _have_references_changed())
        or loading.read_by_another_version().exists()
        or bool(collections.outdated(get_solr(), CORES))
    )


def _have_references_changed() -> bool:
    """Whether something that documents are made with has changed, and the entries have not been checked against it."""
    has_new_names = codelists.has_unapplied_change(codelists.FOR_ENTRIES)
    return has_new_names or rates.have_changed() or operator_lists.lists_have_changed()


def is_run_under_way() -> bool:
    """Returns whether a live run is working on the ledger, or waiting to."""
    release_dead()
    return Run.objects.filter(area=LOCK, finished=None).exists()


def finish_stopped_update() -> None:
    """Write the rest of an update that stopped. One that failed by its own fault is left, unless Solr shows it."""
    published = index_state.current()
    if not published.is_stopped():
        return
    has_failed = Run.objects.filter(pk=published.writer, state=Run.State.FAILED).exists()
    if has_failed and not _shows_stopped_update():
        return
    print("Finishing an update that stopped part of the way ...", file=sys.stderr)
    with command_job("catch up", CATCH_UP) as job:
        job.finish()


def finish_upgrade() -> None:
    """Bring an index that an earlier release built up to date, unless a run is under way that will."""
    if not Entry.objects.exists():
        return
    if not (loading.read_by_another_version().exists() or collections.outdated(get_solr(), CORES)):
        return
    if not is_run_under_way():
        print("Rebuilding the index for this release, once ...", file=sys.stderr)
        with command_job("catch up", CATCH_UP) as job:
            job.finish()


def prepare_totals() -> None:
    """Make the flow files if there are none, as after an upgrade, unless a run is under way that will."""
    if flow_files.published().exists() or not flow_files.are_lacking():
        return
    if not is_run_under_way():
        print("Preparing totals from the indexed data ...", file=sys.stderr)
        with command_job("prepare totals") as job:
            publishing.remake_flow_files(job.tracker, job.pool)


def _shows_stopped_update() -> bool:
    """Whether readers are refused, because Solr has been restarted or the update stopped among its commits."""
    published = index_state.current()
    if not published.is_stopped():
        return False
    return bool(collections.missing(get_solr(), CORES)) or published.is_mixed()


def _work(run: Run) -> Work:
    # A command's files may be gone, but whatever it had read is in the ledger.
    return (run.task, run.arguments) if run.task else (CATCH_UP, {})


def _is_destructive(run: Run) -> bool:
    return run.task in DESTRUCTIVE_TASKS or run.kind == REMOVE_COMMAND


def _interrupted_jobs(recent: list[Run]) -> list[list[Run]]:
    """For each job whose last run was interrupted, those that were in a row. Everything is newest first.

    One crash can interrupt several jobs, and others may run before they are resumed. But resuming must not undo what
    an operator has done since: a cancellation, a removal, or the loading of what was being removed.
    """
    by_job: dict[str, list[Run]] = {}
    has_loaded = False
    for run in recent:
        is_done = run.state == Run.State.DONE
        if run.state == Run.State.CANCELLED or (is_done and _is_destructive(run)):
            break
        if is_done and run.task != CATCH_UP:
            has_loaded = True
        if not (has_loaded and _is_destructive(run)):
            by_job.setdefault(json.dumps(_work(run), sort_keys=True), []).append(run)
    in_a_row = (list(takewhile(lambda run: run.state == Run.State.INTERRUPTED, runs)) for runs in by_job.values())
    return list(filter(None, in_a_row))


def _is_due(attempts: list[Run]) -> bool:
    last = attempts[0]
    deaths = [run for run in attempts if run.error == DIED]
    if len(deaths) > RESUMPTIONS:
        return False
    # After an outage the task retries by itself, unless that was lost too. So this waits twice as long as it would.
    seconds = min(FIRST_RETRY_SECONDS * 2 ** len(attempts), PAUSE.total_seconds())
    pause = max(timedelta(seconds=seconds), SILENCE)
    return last.error == DIED or timezone.now() - (last.finished or last.heartbeat) > pause
