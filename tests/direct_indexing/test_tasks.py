"""Every IATI task, through real workers."""

import json
import os
import signal
import threading

import psutil
import pytest
import redis
from django.contrib.auth.models import User
from django_celery_results.models import TaskResult

from direct_indexing import tasks
from direct_indexing.models import Codelist, Dataset
from direct_indexing.sources.locations import copy_of
from harness.feed import iati_feed
from harness.servers import Reply, wait_for
from harness.site import site_on
from iaticloud.celery import app
from iaticloud.models import Run, Step
from iaticloud.runs.tracking import Cancelled
from legacy_currency_convert.signals import rates_changed
from tests.direct_indexing.support import activity, iati, identifiers, totals, transaction, write


def file(name, value=1):
    return iati(activity(name, transaction(value)))


@pytest.fixture(scope="module")
def stack(here, reset):
    """The feed, and workers laid out as `serve` has them."""
    reset()
    redis.from_url(here.env["REDIS_URL"]).flushall()
    with (
        iati_feed() as feed,
        here.worker("--queues=work", "--concurrency=1", **feed.settings),
        here.worker("--queues=urgent", "--pool=threads", "--concurrency=1", **feed.settings),
        here.worker("--queues=control", "--pool=threads", **feed.settings),
    ):
        yield feed


@pytest.fixture
def feed(stack, solr):
    stack.service.routes.clear()
    stack.service.requests.clear()
    stack.files = {f"p/{name.lower()}": file(name) for name in "ABC"}
    yield stack
    wait_for_validation()


def send(name, /, **arguments):
    name = name if "." in name else f"direct_indexing.tasks.{name}"
    return app.send_task(name, kwargs=arguments).id


def outcome(task_id):
    ended = TaskResult.objects.filter(task_id=task_id, status__in=("SUCCESS", "FAILURE"))
    row = wait_for(ended.first, what="the task")
    return row.status, json.loads(row.result)


def succeeds(name, /, **arguments):
    status, result = outcome(send(name, **arguments))
    assert status == "SUCCESS", result
    return result


def fails(name, /, **arguments):
    status, result = outcome(send(name, **arguments))
    assert status == "FAILURE", result
    return result["exc_message"][0]


def wait_for_validation():
    """Validation follows each task by itself, and its runs must not mix with those of the next task or test.

    It may still be in its queue, with no run to wait for. One worker serves that queue, so a task sent now ends later.
    """
    succeeds("validate_datasets")


def load_the_feed():
    succeeds("start")
    wait_for_validation()


def test_the_feeds_tasks(feed, solr):
    assert succeeds("subtask_publisher_metadata")["cores"]["publisher"] == 1
    assert succeeds("start", update="True", drop=1)["datasets"]["loaded"] == 3
    feed.files["p/a"] = file("A", 5)
    feed.service.routes["/p/a.xml"] = Reply(status=404)
    assert succeeds("subtask_dataset_metadata")["datasets"]["failed"] == 1
    feed.service.routes.clear()
    assert succeeds("retry_unindexed_valid_datasets")["datasets"]["loaded"] == 1
    feed.files["p/b"] = file("B", 20)
    succeeds("direct_indexing.metadata.dataset.subtask_process_dataset", dataset=feed.entry("p/b"), update=True)
    assert totals()["total"] == 26
    assert succeeds("clear_cores_with_name", core="transaction") == {"removed": {"transaction": 3}}
    assert "hdx" in fails("clear_cores_with_name", core="hdx")
    assert succeeds("clear_all_cores")["removed"]["activity"] == 3
    assert solr.count("activity") == 0
    assert succeeds("start", update=False)["cores"]["transaction"] == 3
    assert "neither true nor false" in fails("start", update="maybe")
    feed.files = {}
    assert "lists 0 datasets" in fails("start")
    assert outcome(send("celery.backend_cleanup"))[0] == "SUCCESS"


def test_the_operators_tasks(feed, remote, tmp_path):
    load_the_feed()
    remote.routes = {"/a.xml": Reply(file("A", 50)), "/b.xml": Reply(file("X"))}
    succeeds("fcdo_replace_partial_url", find_url="https://p.example/a", replace_url=f"{remote.url}/a")
    assert "No dataset" in fails("fcdo_replace_partial_url", find_url="nowhere", replace_url="x")
    succeeds("index_custom_dataset", url=f"{remote.url}/b.xml", title="Mine", name="x", org="me")
    assert "404" in fails("index_custom_dataset", url=f"{remote.url}/absent.xml", title="", name="y", org="me")
    with copy_of({"path": str(write(tmp_path, {"u": file("U")})[0])}) as copy:
        succeeds("index_uploaded_dataset", stored=copy.store(), title="", name="u", org="me")
    assert (identifiers(), totals()["total"]) == (["A", "B", "C", "U", "X"], 54)
    assert succeeds("reindex_datasets", datasets=[Dataset.objects.get(name="u").pk])["written"]["activity"] == 1
    succeeds("remove_custom_dataset", name="x", org="me", dataset_id=Dataset.objects.get(name="x").uid)
    succeeds("remove_datasets", datasets=[Dataset.objects.get(name="u").pk])
    assert identifiers() == ["A", "B", "C"]
    feed.service.routes["/codelists/Sector.json"] = Reply(b'{"data": [{"code": "1", "name": "One"}]}')
    assert succeeds("refresh_codelists")["codelists"]["changed"] == 1
    assert Codelist.objects.get(name="Sector").codes == {"1": "One"}
    rates_changed.send(None, in_background=True)
    wait_for(Run.objects.filter(kind="catch up", state="done").exists)


def held_download(feed):
    """Changes a dataset, and makes its download wait until the returned event is set."""
    release = threading.Event()
    feed.files["p/a"] = file("A", 5)
    feed.service.routes["/p/a.xml"] = lambda request: Reply(feed.files["p/a"], status=200 if release.wait(60) else 500)
    return release


def test_revoking_works_while_the_workers_are_busy(feed):
    load_the_feed()
    release = held_download(feed)
    update = send("start")
    wait_for(Step.objects.filter(state="running").exists)
    assert "still working" in fails("start")
    app.send_task("iaticloud.tasks.perform_step", (0,), queue="task_process_reference")
    counts = succeeds("revoke_all_tasks")
    assert (counts["runs_cancelled"], counts["tasks_removed"]) == (1, 1)
    assert (Run.objects.first().state, Step.objects.get().state) == ("cancelled", "running")
    release.set()
    assert (outcome(update)[0], totals()["total"]) == ("FAILURE", 3)
    succeeds("start")
    assert totals()["total"] == 7


def state_of(task_id):
    return TaskResult.objects.filter(task_id=task_id).values_list("status", flat=True).first()


def test_a_run_that_is_cancelled_while_the_feed_fails_is_not_retried(feed):
    release = threading.Event()
    feed.service.routes["/datasets-minimal"] = lambda request: Reply(status=503 if release.wait(60) else 500)
    rebuild = send("start", update=False)
    wait_for(lambda: feed.service.requests)
    succeeds("revoke_all_tasks")
    release.set()
    assert wait_for(lambda: state_of(rebuild) != "STARTED" and state_of(rebuild)) == "FAILURE"
    assert list(Run.objects.values_list("state", "retry_at")) == [("cancelled", None)]


def test_a_pending_retry_is_shown_and_stays_cancelled(feed, client):
    client.force_login(User.objects.create_superuser("operator"))
    feed.service.routes["/datasets-minimal"] = Reply(status=503)
    rebuild = send("start", update=False)
    wait_for(lambda: "It will try again" in client.get("/admin/overview/activity/").text)
    assert succeeds("revoke_all_tasks")["runs_cancelled"] == 1
    assert "Nothing is running" in client.get("/admin/overview/activity/").text
    wait_for(lambda: state_of(rebuild) in ("REVOKED", "FAILURE"))
    assert TaskResult.objects.get(task_id=rebuild).task_name == "direct_indexing.tasks.start"

    # As on a worker that has restarted, and so forgotten what was revoked.
    feed.service.routes.clear()
    with pytest.raises(Cancelled):
        tasks.start.apply(kwargs={"update": False}, task_id=rebuild, throw=True)
    assert identifiers() == []


@pytest.mark.parametrize("target", ["the task", "its step"])
def test_terminating_a_task_stops_its_run(feed, target):
    load_the_feed()
    release = held_download(feed)
    update = send("start")
    step = wait_for(Step.objects.filter(state="running").first)
    # What Flower's Terminate button sends.
    app.control.revoke(update if target == "the task" else step.task_id, terminate=True, signal="SIGTERM")
    wait_for(Run.objects.filter(state="cancelled").exists, 20)
    release.set()
    ended = wait_for(lambda: state_of(update) != "STARTED" and state_of(update))
    assert (ended, totals()["total"]) == ("REVOKED" if target == "the task" else "FAILURE", 3)


def test_a_file_that_keeps_killing_its_worker_is_given_up(feed):
    load_the_feed()
    kills = []

    def kill_the_worker(request):
        kills.append(Step.objects.get(state="running").process)
        os.kill(kills[-1], signal.SIGKILL)
        return Reply(status=404)

    feed.files |= {"p/a": file("A", 5), "p/b": file("B", 20)}
    feed.service.routes["/p/a.xml"] = kill_the_worker
    assert succeeds("start")["datasets"]["failed"] == 1
    assert (len(kills), totals()["total"]) == (3, 22)
    assert "stopped its worker" in Dataset.objects.get(name="a").error


def test_an_update_whose_command_was_killed_is_picked_up(feed, here):
    load_the_feed()
    release = held_download(feed)
    with here.start("manage", "sync", log="sync", **feed.settings) as command:
        wait_for(lambda: "/p/a.xml" in feed.fetched())
        workers = psutil.Process(command.pid).children()
        command.kill()
        wait_for(lambda: all(not each.is_running() or each.status() == "zombie" for each in workers))
    release.set()
    send("resume_interrupted")
    wait_for(lambda: totals()["total"] == 7)
    wait_for(lambda: not Run.objects.filter(finished=None).exists())
    assert list(Run.objects.exclude(kind__contains="validat").values_list("state", flat=True)) == [
        "done",
        "interrupted",
        "done",
    ]


def test_the_core_flows_on_postgres(solr_url, redis_url, postgres, tmp_path):
    settings = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis_url.replace("/0", "/7")}
    with iati_feed() as feed, site_on(solr_url, tmp_path, **settings, **feed.settings) as site:
        feed.files = {"p/a": file("A"), "p/b": file("B"), "q/copy": file("B", 9), "q/bad": b"<html/>"}
        site.run("migrate")

        def start(*calls):
            awaited = ", ".join(f"tasks.{call}.get(120, interval=0.1)" for call in calls)
            return json.loads(
                site.python(f"import json; from direct_indexing import tasks; print(json.dumps([{awaited}]))")
            )

        with site.worker():
            [first] = start("start.delay()")
            assert (first["datasets"]["loaded"], first["problems"]["duplicate identifier"]) == (3, 2)
            feed.files["p/a"] = b"\n" + iati(activity("N", transaction("x")), activity("A", transaction(1)))
            del feed.files["p/b"]
            update, cleared, rebuild = start("start.delay()", "clear_all_cores.delay()", "start.delay(update=False)")
        assert (update["written"]["activity"], cleared["removed"]["activity"], rebuild["cores"]["activity"]) == (
            2,
            3,
            3,
        )
        assert site.json("totals")["total"] == 10
