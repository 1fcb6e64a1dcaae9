"""The tasks, through a real worker, Redis and Solr."""

import threading

import pytest
from django_celery_beat.models import PeriodicTask

from harness.hdx import error_reply, invented_package
from harness.servers import Reply
from hdx_adapter import tasks
from hdx_adapter.models import Dataset, Harvest
from iaticloud import schedules
from iaticloud.models import Run
from iaticloud.stack import dispatch
from tests.hdx_adapter.states import calls, searchable, statuses

pytestmark = pytest.mark.usefixtures("worker", "solr", "gateway")
QUEUE = "hdx-tests"


@pytest.fixture(scope="module")
def worker(here, reset, servers, hdx_env):
    reset()
    environment = hdx_env | {"CT_URL": servers[1].url, "HDX_TIMEOUT_SECONDS": "2"}
    with here.worker("--pool=threads", f"--queues={QUEUE}", **environment):
        yield


def run(task, **arguments):
    return task.apply_async(kwargs=arguments, queue=QUEUE).get(timeout=90, interval=0.05, propagate=False)


def test_harvest_pages_through_the_matches(hdx):
    hdx.add(*map(invented_package, range(30)))
    hdx.most_rows = 2
    counts = run(tasks.harvest, search="survey", country="YE", organisation="agency-0", each_resource="false")
    assert searchable("title") == sorted(f"Yemen: Survey {number}" for number in range(0, 30, 6))
    assert (counts["new"], counts["requests"]) == (5, 3)
    assert list(Run.objects.values_list("kind", "state", "done", "total")) == [("HDX harvest", "done", 5, 5)]


def test_seeded_refresh_writes_and_sends_only_what_changed(hdx, gateway):
    hdx.add(*map(invented_package, range(4)))
    run(tasks.harvest)
    assert len(calls(gateway)) == 12
    before = dict(Dataset.objects.values_list("package_name", "changed"))
    hdx.packages["survey-1"]["tags"] = [{"name": "cholera", "display_name": "cholera"}]
    hdx.packages["survey-2"]["title"] = "Retitled"
    schedules.seed()
    periodic = PeriodicTask.objects.get(task=tasks.refresh.name)
    assert periodic.enabled and periodic.crontab
    for seeded in PeriodicTask.objects.filter(task__startswith="hdx_adapter."):
        dispatch.checked(seeded)
    counts = run(tasks.refresh)
    assert (counts["changed"], counts["written"], counts["requests"]) == (2, 2, 1)
    assert ["cholera", "HDX API", "data4sdgs"] in searchable("tags") and "Retitled" in searchable("title")
    assert {row.package_name for row in Dataset.objects.all() if row.changed != before[row.package_name]} == {
        "survey-1",
        "survey-2",
    }
    assert sorted((method, path.rpartition("/")[2]) for method, path, _ in calls(gateway)) == [
        ("PATCH", "metadata"),
        ("PUT", "vocabulary"),
    ]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b'{"message": "Forbidden"}', 403),
        Reply(status=406),
        Reply(status=429, headers={"Retry-After": "0"}),
        error_reply(500, "Not Found Error"),
        Reply(b"<html>Checking your browser</html>"),
        Reply(b"<html>Not Found</html>", 404),
        Reply(b'{"message": "Not Found"}', 404),
        Reply(b'{"success": true, "result": {"id": "x"}}', cut_after=9),
    ],
    ids=["403", "406", "429", "500", "not JSON", "a proxy's 404", "another service's 404", "cut short"],
)
def test_temporary_fault_keeps_the_last_good_metadata(hdx, gateway, reply):
    hdx.add(package := invented_package(1))
    run(tasks.harvest)
    package["title"] = "Retitled"
    hdx.trouble = lambda request: reply
    gateway.requests.clear()
    counts = run(tasks.refresh)
    assert (counts["postponed"], counts["requests"], calls(gateway)) == (1, 4, [])
    assert (statuses(), searchable("title")) == ([("survey-1", "published")], ["Somalia: Survey 1"])
    assert Dataset.objects.get().fault.startswith("HDX")
    hdx.trouble = lambda request: None
    run(tasks.catch_up)
    assert (searchable("title"), Dataset.objects.get().fault) == (["Retitled"], "")


def test_timeout_is_retried(hdx):
    hdx.add(invented_package(1))
    retried = threading.Event()
    hdx.trouble = lambda request: retried.wait(60) and None if len(hdx.requests) == 1 else retried.set()
    assert (run(tasks.harvest)["requests"], searchable()) == (2, ["survey-1"])


def test_packages_that_the_firewall_blocks_stop_no_refresh(hdx):
    hdx.add(*map(invented_package, range(6)))
    run(tasks.harvest)
    hidden = [hdx.packages.pop(f"survey-{number}")["id"] for number in range(4)]
    del hdx.packages["survey-4"]
    hdx.trouble = lambda request: Reply(status=403) if request.query.get("id") in hidden else None
    counts = run(tasks.refresh)
    assert (counts["postponed"], counts["withdrawn"], counts["unchanged"], len(searchable())) == (4, 1, 1, 5)


def test_not_found_withdraws_until_the_package_returns(hdx, gateway):
    hdx.add(package := invented_package(1), invented_package(2))
    run(tasks.harvest)
    gateway.requests.clear()
    del hdx.packages["survey-1"]
    run(tasks.refresh)
    assert (statuses()[0], searchable()) == (("survey-1", "withdrawn"), ["survey-2"])
    hdx.add(package)
    run(tasks.refresh)
    assert searchable() == ["survey-1", "survey-2"]
    assert [body["dataset"]["status"] for _, _, body in calls(gateway)] == [2, 1]


def test_gateway_is_sent_the_rest_after_a_failure(hdx, gateway):
    hdx.add(package := invented_package(1))
    path = f"/v1/dataset/{package['id']}"
    gateway.routes[f"{path}/vocabulary"] = Reply(status=500)
    assert (run(tasks.harvest)["unsent"], searchable()) == (1, ["survey-1"])
    assert "HTTP 500" in Dataset.objects.get().gateway_error
    gateway.routes.clear()
    gateway.requests.clear()
    assert run(tasks.catch_up)["sent"] == 1
    assert [call[:2] for call in calls(gateway)] == [("POST", f"{path}/vocabulary"), ("PATCH", path)]


def test_harvest_cut_short_by_hdx_is_finished_by_the_next_run(hdx):
    hdx.add(*map(invented_package, range(5)))
    hdx.most_rows = 2
    hdx.trouble = lambda request: Reply(status=503) if len(hdx.requests) > 1 else None
    assert "takes the harvest up again" in str(run(tasks.harvest))
    assert (len(searchable()), Run.objects.get().state) == (2, "failed")
    hdx.trouble = lambda request: None
    run(tasks.catch_up)
    assert (len(searchable()), Harvest.objects.count()) == (5, 0)
