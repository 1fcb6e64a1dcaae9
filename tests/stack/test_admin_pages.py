import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext, override_settings
from django.urls import reverse
from django.utils import timezone

from direct_indexing.admin.datasets import DatasetAdmin
from direct_indexing.models import Codelist, Dataset, Problem, Publisher
from direct_indexing.sources.locations import read_whole
from iaticloud.models import Run
from iaticloud.runs.tracking import tracked

DATASETS = "/admin/direct_indexing/dataset/"
PROBLEMS = "/admin/direct_indexing/problem/"
MARKUP = "<img src=x>"


@pytest.fixture
def ledger(db):
    publisher = Publisher.objects.create(name="aid", uid="p", metadata={"title": MARKUP})
    common = {"publisher": publisher, "origin": "feed", "metadata": {MARKUP: [MARKUP]}}
    good = Dataset.objects.create(
        uid="1", name="wells", status="indexed", loaded=timezone.now(), activities=1200, problems=13, **common
    )
    bad = Dataset.objects.create(uid="2", name="roads", status="refused", error=MARKUP, activities=34, **common)
    dates = [Problem(dataset=good, kind="bad date", line=700 + line, text=MARKUP) for line in range(12)]
    Problem.objects.bulk_create([*dates, Problem(dataset=good, kind="bad number", line=55)])
    Codelist.objects.create(name="Sector", codes={"111": MARKUP})
    return good, bad


def listed(reply):
    return list(reply.context_data["cl"].result_list)


def test_every_page_shows_publishers_text_as_text(operator, ledger, solr_url):
    with pytest.raises(ValueError), tracked(MARKUP, arguments={MARKUP: MARKUP}):
        raise ValueError(MARKUP)
    pages = ["/admin/"]
    for model in (Dataset, Publisher, Problem, Codelist, Run):
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        pages += [reverse(f"{name}_changelist"), reverse(f"{name}_changelist") + "?q=a"]
        pages += [reverse(f"{name}_change", args=[row.pk]) for row in model.objects.all()[:2]]
    for address in pages:
        reply = operator.get(address)
        assert reply.status_code == 200, address
        assert MARKUP not in reply.text, address
    assert "&lt;img src=x&gt;" in operator.get("/admin/").text


def test_a_datasets_problems_are_grouped_by_kind_with_lines(operator, ledger):
    text = operator.get(f"{DATASETS}{ledger[0].pk}/change/").text
    assert re.findall(r"<strong>(.*?)</strong>: (\d+)", text) == [("bad date", "12"), ("bad number", "1")]
    assert re.findall(r'<td class="number">(\d+)', text) == [*map(str, range(700, 710)), "55"]
    every_date = re.search(r'href="([^"]*kind=bad\+date)"', text)[1].replace("&amp;", "&")
    assert [problem.line for problem in listed(operator.get(every_date))] == list(range(700, 712))


def test_search_and_filters(operator, ledger):
    good, bad = ledger
    assert listed(operator.get(DATASETS, {"q": "ROAD"})) == [bad]
    assert listed(operator.get(DATASETS, {"status__exact": "indexed"})) == [good]
    assert listed(operator.get(DATASETS, {"has": "problems"})) == [good]
    assert listed(operator.get(DATASETS, {"publisher": good.publisher_id})) == [bad, good]
    assert len(listed(operator.get(PROBLEMS, {"kind": "bad number"}))) == 1
    assert len(listed(operator.get(PROBLEMS, {"q": "aid/wells"}))) == 13
    assert len(listed(operator.get(PROBLEMS, {"publisher": good.publisher_id}))) == 13
    assert listed(operator.get(PROBLEMS, {"dataset": bad.pk})) == []
    assert operator.get(PROBLEMS, {"dataset": "x"}).status_code == 302
    assert listed(operator.get(PROBLEMS, {"q": "roads"})) == []
    (publisher,) = listed(operator.get("/admin/direct_indexing/publisher/", {"with": "refused"}))
    assert (publisher.dataset_count, publisher.not_loaded, publisher.activities) == (2, 1, 1234)


@pytest.mark.parametrize("address", [DATASETS, PROBLEMS, "/admin/direct_indexing/publisher/"])
def test_lists_make_no_query_for_each_row(operator, db, address):
    for number in range(30):
        publisher = Publisher.objects.create(name=f"p{number}")
        dataset = Dataset.objects.create(publisher=publisher, uid=number, name="d")
        Problem.objects.create(dataset=dataset, kind="bad date")
    with CaptureQueriesContext(connection) as queries:
        assert len(listed(operator.get(address))) == 30
    assert len(queries) < 15


def test_an_override_is_set_and_cleared_and_nothing_else_is_written(operator, ledger, queued, monkeypatch):
    dataset = ledger[0]
    save_form = DatasetAdmin.save_form

    def while_a_run_writes(*arguments, **options):
        Dataset.objects.update(activities=7)
        return save_form(*arguments, **options)

    monkeypatch.setattr(DatasetAdmin, "save_form", while_a_run_writes)
    for url in ("https://staging.example/wells.xml", ""):
        operator.post(f"{DATASETS}{dataset.pk}/change/", {"override_url": url, "name": "other"})
        assert Dataset.objects.values_list("override_url", "name", "activities").get(pk=dataset.pk) == (url, "wells", 7)
        assert queued() == [("control", "direct_indexing.tasks.reindex_datasets", {"datasets": [dataset.pk]})]
    assert "valid URL" in operator.post(f"{DATASETS}{dataset.pk}/change/", {"override_url": "ftp://a.example/b"}).text


def test_removing_asks_first_and_leaves_the_ledger_to_the_task(operator, ledger, queued):
    chosen = {"action": "remove", "_selected_action": ledger[1].pk}
    asking = operator.post(DATASETS, chosen)
    assert "aid/roads" in asking.text
    assert queued() == []
    operator.post(DATASETS, dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', asking.text)))
    assert queued() == [("control", "direct_indexing.tasks.remove_datasets", {"datasets": [ledger[1].pk]})]
    assert operator.post(f"{DATASETS}{ledger[1].pk}/delete/", {"post": "yes"}).status_code == 403
    assert Dataset.objects.count() == 2


def test_reindexing_a_publisher(operator, ledger, queued):
    operator.post(
        "/admin/direct_indexing/publisher/", {"action": "reindex", "_selected_action": ledger[0].publisher_id}
    )
    ((_, task, given),) = queued()
    assert (task, set(given["datasets"])) == ("direct_indexing.tasks.reindex_datasets", {each.pk for each in ledger})


def test_adding_a_dataset(operator, ledger, queued):
    def add(**fields):
        return operator.post(f"{DATASETS}add/", {"org": "aid", "name": "mine", "title": "Mine"} | fields).text

    url = "https://aid.example/mine.xml"
    assert "either a file or a URL" in add()
    assert "either a file or a URL" in add(url=url, file=SimpleUploadedFile("a.xml", b"<a/>"))
    assert "valid URL" in add(url="file:///a.xml")
    assert "only letters" in add(url=url, name="../a")
    assert "already a feed dataset" in add(url=url, name="wells")
    assert queued() == []

    add(url=url)
    names = {"title": "Mine", "name": "mine", "org": "aid"}
    assert queued() == [("control", "direct_indexing.tasks.index_custom_dataset", {"url": url} | names)]
    add(file=SimpleUploadedFile("a.xml", b"<iati-activities/>"))
    ((_, task, given),) = queued()
    assert read_whole({"stored": given.pop("stored")}, 100) == b"<iati-activities/>"
    assert (task, given) == ("direct_indexing.tasks.index_uploaded_dataset", names)


@pytest.mark.parametrize(
    ("name", "asks", "message"),
    [
        ("update", False, ("control", "direct_indexing.tasks.start", {"update": True})),
        ("rebuild", True, ("control", "direct_indexing.tasks.start", {"update": False})),
        ("cancel", True, ("urgent", "direct_indexing.tasks.revoke_all_tasks", {})),
    ],
)
def test_home_buttons(operator, queued, name, asks, message):
    address = reverse("overview-action", args=[name])
    operator.get(address)
    if asks:
        assert "I’m sure" in operator.post(address).text
    assert queued() == []
    operator.post(address, {"confirmed": "yes"} if asks else {})
    assert queued() == [message]


def test_a_viewer_can_queue_nothing(client, ledger, queued):
    viewer = User.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    assert client.get(reverse("overview-activity")).status_code == 302
    client.force_login(viewer)
    assert listed(client.get(DATASETS))
    assert client.post(reverse("overview-action", args=["update"])).status_code == 403
    assert client.get(f"{DATASETS}add/").status_code == 403
    assert client.post(f"{DATASETS}{ledger[0].pk}/change/", {"_reindex": "1"}).status_code == 403
    client.post(DATASETS, {"action": "reindex", "_selected_action": ledger[0].pk})
    assert queued() == []


def test_the_current_run_shows_its_progress_and_time_left(operator, solr_url):
    with tracked("update") as tracker:
        tracker.phase("Reading files", 200)
        Run.objects.update(done=50, phase_started=timezone.now() - timedelta(minutes=41))
        text = operator.get(reverse("overview-activity")).text
    assert '<progress max="100" value="25"' in text
    assert "Reading files: 25%, about 2 h 3 min left" in text
    assert "Nothing is running" in operator.get(reverse("overview-activity")).text


@override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"])
def test_repeated_failed_logins_are_locked_out(db, client):
    User.objects.create_superuser("operator", password="right")

    def log_in(password, address="127.0.0.1"):
        return client.post("/admin/login/", {"username": "operator", "password": password}, REMOTE_ADDR=address)

    assert [log_in("wrong").status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert log_in("right").status_code == 429
    assert log_in("right", "127.0.0.2").status_code == 302
