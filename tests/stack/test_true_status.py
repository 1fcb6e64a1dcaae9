"""What the admin says of tasks, runs and datasets is true, and in words."""

import html
import re
from datetime import timedelta

import pytest
from celery.app.task import Context
from django.contrib.auth.models import Permission, User
from django.test.utils import override_settings
from django.utils import timezone
from django_celery_results.models import TaskResult

from direct_indexing.jobs import operations, recovery
from direct_indexing.ledger.index_state import LOCK
from direct_indexing.models import Dataset, Problem, Publisher
from direct_indexing.sources.arguments import catalogue_of
from harness.servers import wait_for
from iaticloud.celery import app
from iaticloud.errors import SourceDown
from iaticloud.models import Run
from iaticloud.runs.cancelling import revoke_everything
from iaticloud.runs.tracking import DIED, Cancelled, cancel_all, release_dead, tracked
from iaticloud.stack import heartbeats
from tests.direct_indexing.support import activity, iati, job, transaction, write

RESULTS = "/admin/django_celery_results/taskresult/"
DATASETS = "/admin/direct_indexing/dataset/"
START = "direct_indexing.tasks.start"


def words(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def store(task_id, value, state, traceback=None, worker="w@h", **arguments):
    """A result, as a worker stores it."""
    request = Context(id=task_id, task=START, argsrepr="()", kwargsrepr=repr(arguments), hostname=worker)
    app.backend.store_result(task_id, value, state, traceback, request=request)
    return TaskResult.objects.get(task_id=task_id)


def test_results_are_in_words_and_tell_an_update_from_a_rebuild(operator):
    store("1", {"datasets": {"loaded": 1200, "failed": 0}, "problems": {}}, "SUCCESS")
    store("2", SourceDown("The feed answered 503 – twice."), "FAILURE", "Traceback (most", update="False")
    listed = words(operator.get(RESULTS))
    assert "Update IATI data SUCCESS datasets: loaded 1,200 " in listed
    assert "Rebuild IATI cores FAILURE The feed answered 503 – twice. " in listed
    for result in TaskResult.objects.all():
        assert not re.search(r"[{}]|exc_|Traceback|SourceDown", words(operator.get(f"{RESULTS}{result.pk}/change/")))


def test_a_bug_keeps_its_traceback(operator):
    result = store("1", KeyError("<b>"), "FAILURE", "Traceback <b>")
    page = operator.get(f"{RESULTS}{result.pk}/change/").text
    assert "KeyError: &lt;b&gt;" in page
    assert "Traceback &lt;b&gt;" in page


def test_a_task_whose_run_died_is_no_longer_started(operator):
    store("dead", {}, "STARTED")
    store("alive", {}, "STARTED")
    Run.objects.create(kind="update", task_id="dead", process=0, heartbeat=timezone.now() - timedelta(hours=1))
    release_dead()
    assert dict(TaskResult.objects.values_list("task_id", "status")) == {"dead": "FAILURE", "alive": "STARTED"}
    assert f"FAILURE {DIED}" in words(operator.get(RESULTS))


def test_a_worker_that_starts_fails_what_it_was_running(db, here):
    store("mine", {}, "STARTED", worker="again@h")
    store("another's", {}, "STARTED", worker="other@h")
    with here.worker("--hostname=again@h", "--queues=urgent", "--pool=threads"):
        wait_for(TaskResult.objects.filter(task_id="mine", status="FAILURE").exists)
    assert TaskResult.objects.get(task_id="another's").status == "STARTED"


def test_cancelling_holds_for_a_run_that_would_be_resumed(solr, redis_url):
    Run.objects.create(area=LOCK, task=START, state="interrupted", error=DIED, process=0, finished=timezone.now())
    assert recovery.unfinished_work() == (START, {})
    assert revoke_everything()["runs_cancelled"] == 1
    assert recovery.unfinished_work() is None


def test_a_run_that_is_cancelled_at_its_end_does_not_succeed_and_says_what_stands(db):
    with pytest.raises(Cancelled), tracked("update"):
        cancel_all()
    assert "what it changed stands" in Run.objects.get(state="cancelled").error


def test_a_dataset_is_indexed_only_while_it_is_in_the_cores(solr, operator, tmp_path):
    def statuses():
        listed = re.findall(r'>(\w+)</a></th>.*?class="badge (\w+)"', operator.get(DATASETS).text)
        for name, status in listed:
            dataset = Dataset.objects.get(name=name)
            assert f'"badge {status}"' in operator.get(f"{DATASETS}{dataset.pk}/change/").text
            assert f">{name}</a>" in operator.get(DATASETS, {"status__exact": status}).text
            publisher = operator.get(f"/admin/direct_indexing/publisher/{dataset.publisher_id}/change/")
            assert f'"badge {status}"' in publisher.text
        return dict(listed)

    paths = write(tmp_path, {"p/paid": iati(activity("A", transaction(1))), "p/unpaid": iati(activity("B"))})
    with job() as stopped_before_writing, catalogue_of(map(str, paths)) as catalogue:
        stopped_before_writing.index(catalogue)
    assert statuses() == {"paid": "waiting", "unpaid": "waiting"}
    with job() as running:
        running.finish()
    assert statuses() == {"paid": "indexed", "unpaid": "indexed"}
    with job() as running:
        operations.clear_core(running, "transaction")
    assert statuses() == {"paid": "cleared", "unpaid": "indexed"}


def test_an_apps_page_is_not_the_overview(operator, solr_url):
    for name in ("direct_indexing", "django_celery_beat", "iaticloud"):
        page = operator.get(f"/admin/{name}/").text
        assert f"/admin/{name}/" in page
        assert "Solr is down" not in page


@pytest.mark.parametrize(("permission", "offered"), [("view_run", False), ("change_periodictask", True)])
def test_flower_is_offered_to_those_who_may_use_it(db, client, redis_url, solr_url, permission, offered):
    user = User.objects.create_user("staff", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename=permission))
    client.force_login(user)
    heartbeats.send("flower", "5555")
    assert ("Open Flower" in client.get("/admin/overview/activity/").text) is offered


@override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"])
def test_the_lock_out_and_not_found_pages_are_styled(operator):
    missing = operator.get("/admin/no/such/page/")
    operator.logout()
    for _ in range(5):
        locked = operator.post("/admin/login/", {"username": "operator", "password": "wrong"})
    assert (missing.status_code, locked.status_code) == (404, 429)
    assert "Page not found" in words(missing)
    assert "Too many failed logins" in words(locked)
    assert "admin.css" in missing.text and "admin.css" in locked.text


# The words in tables that the browser has split over two lines.
BROKEN_WORDS = """() => [...document.querySelectorAll("td, th, td *, th *")]
  .flatMap(element => [...element.childNodes].filter(node => node.nodeType === Node.TEXT_NODE))
  .flatMap(node => [...node.data.matchAll(/[A-Za-z]+/g)].filter(word => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }).map(String))"""


def test_tables_break_no_words_on_a_phone(operator, here, page):
    dataset = Dataset.objects.create(uid="1", name="wells", publisher=Publisher.objects.create(name="aid"))
    Problem.objects.create(dataset=dataset, kind="bad date", field="transaction", text="unintelligible", action="left")
    with tracked("update") as tracker:
        tracker.summary = {"written": {"organisation": 1}, "problems": {"unrecognised vocabulary": 1}}
    store("1", tracker.summary, "SUCCESS")
    run = f"/admin/iaticloud/run/{tracker.run.pk}/change/"
    page.set_viewport_size({"width": 360, "height": 740})
    with here.web() as url:
        page.context.add_cookies(
            [{"name": name, "value": each.value, "url": url} for name, each in operator.cookies.items()]
        )
        for address in ("/admin/", RESULTS, run, f"{DATASETS}{dataset.pk}/change/", "/admin/direct_indexing/problem/"):
            page.goto(url + address)
            assert page.locator("td").count(), address
            assert page.evaluate(BROKEN_WORDS) == [], address
            assert page.evaluate("document.documentElement.scrollWidth") == 360, address
