"""Pushes and drafts, through HTTP as a publishing tool makes them."""

import base64
import json
import re
import time
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.utils import timezone

from direct_indexing import tasks
from direct_indexing.jobs import operations, syncing
from direct_indexing.ledger import codelists
from direct_indexing.ledger.index_state import LOCK
from direct_indexing.models import Dataset, Draft, PushToken
from direct_indexing.push import drafts, tokens
from direct_indexing.sources import feeds
from harness.servers import Reply, wait_for
from iaticloud.models import Run
from iaticloud.runs.tracking import Busy, tracked
from iaticloud.storage.stored_files import stored_names
from tests.direct_indexing.support import (
    CORES,
    activity,
    budget,
    iati,
    identifiers,
    job,
    one,
    related,
    snapshot,
    totals,
    transaction,
    values,
)

ORGANISATION = b"""<iati-organisations version="2.03"><iati-organisation>
<organisation-identifier>XM-T</organisation-identifier></iati-organisation></iati-organisations>"""


class Tool:
    """A publishing tool, whose files are on the feed's server: the one private address that a download may reach."""

    def __init__(self, client, feed, publisher=""):
        self.client, self.service, self.publisher = client, feed.service, publisher or "p"
        self.token = tokens.issue(PushToken(label="tool", publisher=publisher, all_publishers=not publisher))

    def post(self, path, **body):
        body = {name: value for name, value in ({"token": self.token} | body).items() if value is not None}
        reply = self.client.post(f"/aida/{path}", body, content_type="application/json")
        return reply.status_code, reply.json().get("status") or reply.json()["error"]

    def push(self, content, name="a", **body):
        self.service.routes[f"/pushed/{name}.xml"] = Reply(content) if content else Reply(status=404)
        named = {"publisher": self.publisher, "name": name, "url": f"{self.service.url}/pushed/{name}.xml"}
        return self.post("index", **({"direct": "yes"} | named | body))

    def get(self, core, **parameters):
        login = base64.b64encode(f"anyone:{self.token}".encode()).decode()
        return self.client.get(f"/api/v2/draft_{core}", parameters, headers={"Authorization": f"Basic {login}"})

    def drafts(self, core="activity", field="iati_identifier", **parameters):
        return sorted(each[field] for each in self.get(core, fl=field, **parameters).json()["response"]["docs"])


@pytest.fixture
def tool(client, feed):
    return Tool(client, feed, "p")


def file(*names, value=1):
    return iati(*(activity(name, transaction(value)) for name in names))


def sync():
    with job() as running:
        return syncing.sync(running)


INDEXED = (200, "Successfully indexed")
DELETED = (200, "Dataset deleted successfully")


def test_a_push_replaces_whole_and_a_bad_one_loses_nothing(tool):
    # Other tests leave uploads in the same home.
    uploads = list(stored_names("uploads"))
    assert tool.push(ORGANISATION) == INDEXED
    assert tool.push(file("A", "B")) == INDEXED
    assert (identifiers(), values("organisation", "id")) == (["A", "B"], [])
    record = one("dataset")
    assert (record["id"], record["iati_cloud_indexed"], record["iati_cloud_aida_sourced"]) == ("p-a", True, True)

    assert tool.push(file("C")[:-30]) == (422, "Dataset invalid")
    assert tool.push(None) == (500, "Error downloading dataset")
    assert identifiers() == ["A", "B"]
    assert "HTTP 404" in one("dataset")["iati_cloud_error"]

    assert tool.post("drop", id="p-a", direct="yes") == DELETED
    assert (identifiers(), values("dataset", "id"), list(stored_names("uploads"))) == ([], [], uploads)
    assert tool.post("drop", id="p-a", direct="yes") == (500, "No dataset found with this id")
    assert tool.post("drop", name="a", direct="yes") == DELETED


def test_the_older_form_brings_its_package(tool):
    package = {"id": "X1", "title": "Wells", "organization": {"name": "other"}, "resources": [{"url": "x"}]}
    assert tool.push(file("A"), dataset=package) == (400, "Extras are missing in dataset")
    assert tool.push(file("A"), dataset=package | {"extras": [{"key": "country", "value": "KE"}]}) == INDEXED
    record = one("dataset", fl="id,title,extras.country,organization.name")
    assert record == {"id": "X1", "title": "Wells", "extras.country": "KE", "organization.name": "p"}
    assert tool.post("drop", name="a", direct=False) == DELETED
    assert identifiers() == []


@pytest.mark.parametrize(
    ("extra", "cause"),
    [({"value": "K\0E"}, "NUL"), ({"\0": "KE"}, "NUL"), ({"value": json.loads("[" * 50 + "]" * 50)}, "nested")],
)
def test_a_package_that_cannot_be_stored_is_refused(tool, extra, cause):
    package = {"organization": {"name": "p"}, "resources": [{"url": "x"}], "extras": [{"key": "country"} | extra]}
    status, error = tool.push(file("A"), dataset=package)
    assert status == 400 and cause in error
    assert not Dataset.objects.exists()


def test_a_push_and_the_feeds_copy_count_once(tool, feed):
    feed.files = {"p/other": file("O", value=100)}
    tool.push(file("A", value=1))
    sync()
    assert totals()["total"] == 101

    feed.files["p/a"] = file("A", value=2)
    sync()
    assert (totals()["total"], identifiers(duplicates="all")) == (102, ["A", "O"])

    # The feed's copy is now the older, and must not undo the push.
    tool.push(file("A", value=3))
    sync()
    assert (totals()["total"], identifiers(duplicates="all")) == (103, ["A", "O"])

    # The feed's name for a file may differ from the tool's.
    tool.push(file("B", value=10), name="b")
    feed.files["p/renamed"] = file("B", value=20)
    sync()
    Dataset.objects.filter(name="b").update(source_url=Dataset.objects.get(name="renamed").source_url)
    sync()
    assert (totals()["total"], identifiers(duplicates="all")) == (123, ["A", "B", "O"])
    assert tool.post("drop", id="p-a", direct="yes") == DELETED
    assert identifiers() == ["B", "O"]


def test_a_failed_push_does_not_let_the_feed_undo_a_good_one(tool, feed):
    feed.files = {"p/a": file("A", value=1)}
    sync()
    assert tool.push(file("A", value=2)) == INDEXED
    assert tool.push(b"<broken") == (422, "Dataset invalid")
    sync()
    assert totals()["total"] == 2
    feed.files = {"p/a": file("A", value=3)}
    sync()
    assert totals()["total"] == 3


def test_a_namesake_takes_the_id_that_it_was_pushed_with(tool):
    for draft in (False, True):
        assert tool.push(file("A"), id="old", draft=draft) == tool.push(file("A"), id="new", draft=draft) == INDEXED
    assert values("dataset", "id") == values("activity", "dataset.id") == ["new"]
    assert tool.drafts("dataset", "id") == tool.drafts("activity", "dataset.id") == ["new"]


def test_mistakes_and_tokens(tool, client, feed, remote):
    assert client.get("/aida/index").json() == {"error": "Invalid request, must be POST"}
    assert client.post("/aida/index", {"a": 1}).json() == {"error": "Invalid content type, must be application/json"}
    for body in ("{", "[]"):
        assert client.post("/aida/drop", body, content_type="application/json").status_code == 400
    assert tool.post("index", token=None) == (400, "Missing required fields")
    assert tool.push(file("A"), token=None) == (400, "Missing required token")
    assert tool.push(file("A"), token="wrong") == tool.push(file("A"), publisher="q") == (403, "Invalid token")
    assert tool.post("drop", token=None, id="x") == (403, "Invalid token")
    assert tool.post("drop") == tool.post("drop", publisher="p") == (400, "Missing required fields")
    for mistake in ({"name": "../a"}, {"url": "ftp://example.org/a"}, {"draft": "perhaps"}, {"id": 7}):
        assert tool.push(file("A"), **mistake)[0] == 400
    assert not Dataset.objects.exists()

    assert tool.push(file("A"), url=f"{remote.url}/private.xml") == (500, "Error downloading dataset")
    assert remote.requests == []

    other = Tool(client, feed, "q")
    assert tool.push(file("A")) == INDEXED
    assert other.push(file("B"), id="p-a")[0] == 409
    other.post("drop", id="p-a", direct="yes")
    other.post("drop", name="a", direct="yes")
    assert identifiers() == ["A"]


def test_a_token_is_shown_once_and_can_be_revoked(client, db):
    client.force_login(User.objects.create_superuser("admin"), "django.contrib.auth.backends.ModelBackend")
    address = "/admin/direct_indexing/pushtoken/"
    assert "Either name one publisher" in client.post(f"{address}add/", {"label": "tool"}).text
    secret = re.search(r'id="token">(.+?)<', client.post(f"{address}add/", {"label": "t", "publisher": "p"}).text)[1]
    token = tokens.recognise(secret)
    assert token.publisher == "p"
    assert secret not in str(PushToken.objects.values().get()) + client.get(f"{address}{token.pk}/change/").text
    client.post(address, {"action": "revoke", "_selected_action": token.pk})
    assert tokens.recognise(secret) is None


def test_a_draft_changes_no_public_answer(tool, feed, solr, client):
    child = activity("CHILD", related("PARENT", 1) + transaction(5) + budget(7))
    feed.files = {"p/a": iati(activity("PARENT", budget(50)), child)}
    sync()
    public = Dataset.objects.get()

    def answers():
        pages = [client.get(path).content for path in ("/activity/PARENT", "/activity/CHILD")]
        stored = default_storage.open(public.stored_file).read()
        ledger = list(Dataset.objects.values())
        sums = [totals(type=kind)["total"] for kind in ("3", "budget")]
        return snapshot(solr, (*CORES, "dataset", "publisher")), sums, pages, stored, ledger

    before = answers()
    newer = activity("CHILD", related("PARENT", 1) + transaction(900) + budget(900), "Secret", updated="2026-01-01")
    draft = iati(activity("PARENT"), newer, activity("NEW", related("PARENT", 1) + transaction(11)))
    assert tool.push(draft, draft=True, id=public.uid) == INDEXED
    sync()
    assert answers() == before

    assert tool.drafts() == ["CHILD", "NEW", "PARENT"]
    assert tool.drafts("transaction", "transaction_value_usd", q="activity:(secret)") == [900]
    assert tool.drafts("activity", "child_aggregation_disbursement_value_usd", q="iati_identifier:PARENT") == [911]
    [draft_hash] = tool.drafts("budget", "dataset.resources.hash")
    assert [[draft_hash]] == tool.drafts("dataset", "resources.hash") != [[public.file_hash]]

    assert tool.push(b"<broken", draft=True) == (422, "Dataset invalid")
    assert tool.drafts() == ["CHILD", "NEW", "PARENT"]
    assert tool.push(ORGANISATION, draft=True) == INDEXED
    assert (tool.drafts(), tool.drafts("organisation", "organisation_identifier")) == ([], ["XM-T"])
    assert tool.post("drop", id=public.uid, draft=True, direct="yes") == DELETED
    assert (tool.drafts("organisation", "id"), tool.drafts("dataset", "id")) == ([], [])
    assert answers() == before


def test_drafts_show_only_to_their_publisher_until_they_expire(tool, client, feed):
    other, everyone = Tool(client, feed, "q"), Tool(client, feed)
    tool.push(file("MINE"), draft=True)
    other.push(file("THEIRS"), "theirs", draft=True)
    assert (tool.drafts(), everyone.drafts()) == (["MINE"], ["MINE", "THEIRS"])
    assert tool.drafts("dataset", "name") == ["a"]
    assert client.get("/api/v2/draft_activity").status_code == 401
    assert "no-store" in tool.get("activity")["Cache-Control"]

    for core in ("activity", "transaction"):
        for parameters in (
            {"facet.field": "dataset_name"},
            {"facet.field": "{!facet.mincount=0}dataset_name", "f.dataset_name.facet.mincount": "0"},
            {"facet.pivot": "dataset_name,id", "facet.pivot.mincount": "0"},
            {"json.facet": "{a:{type:terms,field:dataset_name,mincount:0,domain:{query:'*:*'}}}"},
            {"group": "true", "group.field": "dataset_name", "fl": "dataset_name"},
            {"wt": "csv", "fl": "dataset_name"},
        ):
            assert "theirs" in everyone.get(core, **parameters).text
            reply = tool.get(core, **parameters)
            assert (reply.status_code, "theirs" in reply.text) == (200, False), parameters
    assert tool.get("activity", fl="n:docfreq(dataset_name,theirs)").status_code == 400
    assert tool.get("activity", debugQuery="true").status_code == 400

    Draft.objects.filter(publisher="p").update(expires=timezone.now() - timedelta(seconds=1))
    assert (tool.drafts(), everyone.drafts(), everyone.drafts("dataset", "name")) == ([], ["THEIRS"], ["theirs"])
    assert tasks.expire_drafts()["expired"] == 1
    assert (everyone.drafts(), Draft.objects.count()) == (["THEIRS"], 1)


def test_queued_orders_keep_their_sequence_and_drafts_wait_for_no_update(tool, feed, here):
    with here.worker("--queues=aida_queue", "--pool=threads", "--concurrency=10", **feed.settings):
        with job():
            assert tool.push(file("A"), direct="no") == (202, "Indexing started")
            tool.push(file("GONE"), "gone", direct=None)
            tool.post("drop", publisher="p", name="gone")
            tool.push(file("D"), "d", direct=None, draft=True)
            wait_for(lambda: Draft.objects.filter(pending=False).exists(), what="the draft")
            wait_for(lambda: Run.objects.filter(phase__startswith="Next after").count() == 3, what="the pushes")
            assert (tool.drafts(), identifiers()) == (["D"], [])
        wait_for(lambda: not Run.objects.filter(finished=None).exists(), what="the pushes")
    assert identifiers() == ["A"]
    url = f"{feed.service.url}/pushed/gone.xml"
    assert "later request" in tasks.aida_async_index({}, "p", "gone", url, asked=time.time() - 600)["notes"][0]


def test_a_push_passes_an_update_that_is_fetching_its_list(tool, feed, monkeypatch):
    feed.files = {"p/other": file("O")}
    listing, meanwhile = feeds.listing, []

    def slow_listing():
        meanwhile.extend([tool.push(file("A")), identifiers()])
        with pytest.raises(Busy), tracked("another job", LOCK):
            pass
        return listing()

    monkeypatch.setattr(feeds, "listing", slow_listing)
    sync()
    assert (meanwhile, identifiers()) == ([INDEXED, ["A"]], ["A", "O"])


def test_drafts_are_written_again_when_solr_has_lost_them(tool, solr):
    tool.push(file("A"), draft=True)
    for core in ("draft_activity", "draft_dataset"):
        solr.delete_matching(core, "*:*")
        solr.commit(core)
    tasks.expire_drafts()
    assert tool.drafts() == ["A"]


def test_a_drop_that_a_crash_stopped_is_finished_and_not_undone(tool, solr, monkeypatch):
    def die():
        raise SystemExit

    tool.push(file("A"), draft=True)
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(drafts, "_commit", die)
        tasks.aida_async_drop("a", draft=True)
    assert tool.drafts() == []
    tasks.expire_drafts()
    assert (Draft.objects.count(), solr.count("draft_activity")) == (0, 0)


def test_a_new_name_reaches_the_drafts_that_use_its_code(tool):
    tool.push(iati(activity("A", '<sector code="14030"/>')), draft="yes")
    tool.push(file("B"), name="b", draft="yes")
    codelists.store({"Sector": {"14030": "Basic water"}})
    assert tasks.expire_drafts()["written"]["draft_activity"] == 1
    assert tool.drafts(field="sector_name", q="iati_identifier:A") == [["Basic water"]]
    assert tasks.expire_drafts()["written"] == {}


def test_reading_the_feeds_older_copy_again_does_not_overtake_a_push(tool, feed):
    feed.files["p/listed"] = file("OLD")
    with job() as running:
        syncing.sync(running)
    # The larger file is read first, so the feed's is the last to be read again.
    assert tool.push(file("NEW", "NEWER"))[0] == 200
    Dataset.objects.filter(name="a").update(source_url=feed.entry("p/listed")["source_url"])
    for service in (operations.clear_all, syncing.sync):
        with job() as running:
            service(running)
    assert identifiers() == ["NEW", "NEWER", "OLD"]


def test_a_push_stands_after_the_cores_were_cleared_twice(tool, feed):
    feed.files["p/a"] = file("OLD")
    with job() as running:
        syncing.sync(running)
    assert tool.push(file("NEW"))[0] == 200
    for service in (operations.clear_all, operations.clear_all, syncing.sync):
        with job() as running:
            service(running)
    assert identifiers() == ["NEW"]
