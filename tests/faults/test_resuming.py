"""Which work the periodic check takes up again."""

import errno
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from direct_indexing import tasks
from direct_indexing.jobs import recovery
from direct_indexing.ledger.index_state import LOCK
from direct_indexing.models import Dataset, Publisher
from harness.servers import wait_for
from iaticloud.errors import Refused
from iaticloud.models import Run
from iaticloud.runs.tracking import DIED, record_end, tracked
from solr.errors import SolrUnavailable

DEAD, DOWN = ("interrupted", DIED), ("interrupted", "Solr did not answer")
DONE, CANCELLED, FAILED = ("done", ""), ("cancelled", ""), ("failed", "The source lists 0 datasets")


def next_task(history, minutes_ago=0):
    then = timezone.now() - timedelta(minutes=minutes_ago)
    for task, (state, error) in history:
        name = f"direct_indexing.tasks.{task}"
        Run.objects.create(area=LOCK, task=name, state=state, error=error, process=0, heartbeat=then, finished=then)
    work = recovery.unfinished_work()
    return work and work[0].rpartition(".")[2]


@pytest.mark.parametrize(
    ("history", "minutes_ago", "expected"),
    [
        ([("start", DEAD), ("catch_up", DEAD)], 0, "start"),
        ([("index_custom_dataset", DEAD), ("start", DONE)], 0, "index_custom_dataset"),
        ([("start", DEAD), ("start", DONE)], 0, None),
        ([("start", DEAD)] * 4, 0, None),
        ([("start", DEAD), ("catch_up", CANCELLED)], 0, None),
        ([("start", DEAD), ("clear_all_cores", DONE)], 0, None),
        ([("clear_all_cores", DEAD), ("start", DONE)], 0, None),
        ([("clear_all_cores", DEAD), ("catch_up", DONE)], 0, "clear_all_cores"),
        ([("start", DOWN)], 0, None),
        ([("start", DOWN)], 2, "start"),
        ([("start", DOWN)] * 7, 2, None),
        ([("start", DOWN)] * 20, 61, "start"),
        ([("start", FAILED)], 61, None),
    ],
)
def test_what_is_resumed(solr, history, minutes_ago, expected):
    assert next_task(history, minutes_ago) == expected


def test_what_a_failed_run_left_pending_is_written_after_the_pause(solr):
    Dataset.objects.create(uid="a", publisher=Publisher.objects.create(name="p"))
    assert next_task([("start", FAILED)], 59) is None
    assert next_task([("start", FAILED)], 61) == "catch_up"


@pytest.mark.parametrize(
    ("error", "state"),
    [
        (SolrUnavailable(), "interrupted"),
        (OSError(errno.ENOSPC, "No space left on device"), "interrupted"),
        (FileNotFoundError(errno.ENOENT, "No such file"), "failed"),
        (Refused(), "failed"),
    ],
)
def test_an_outage_interrupts_a_run_where_a_fault_of_its_own_fails_it(db, error, state):
    with pytest.raises(type(error)), tracked("test", LOCK):
        raise error
    assert Run.objects.values_list("state", "lock").get() == (state, None)


def test_the_end_of_work_is_recorded_when_the_database_is_back():
    tries = []

    def write():
        tries.append(1)
        if len(tries) < 3:
            raise OperationalError

    record_end(write)
    assert wait_for(lambda: len(tries) == 3, 10)


def test_the_tasks_that_clear_or_remove_are_declared_destructive():
    clearing = (tasks.clear_all_cores, tasks.clear_cores_with_name, tasks.remove_custom_dataset, tasks.remove_datasets)
    assert {task.name for task in clearing} == recovery.DESTRUCTIVE_TASKS


def test_resuming_does_not_undo_the_remove_command(solr):
    assert next_task([("index_custom_dataset", DEAD)]) == "index_custom_dataset"
    with tracked(recovery.REMOVE_COMMAND, LOCK):
        pass
    assert recovery.unfinished_work() is None
