"""The list of changes, and the explorer's order and feed."""

import json
import zipfile
from datetime import timedelta

import pytest
from django.db.models import F
from lxml import etree

from direct_indexing.jobs import operations
from direct_indexing.ledger import changes as comparing
from direct_indexing.ledger import pending, publishing
from direct_indexing.models import ActivityChange, ActivityVersion, Dataset, Entry
from tests.direct_indexing.support import activity, iati, job, search, transaction


class Follower:
    """A client that keeps a copy of each activity's XML by the changes alone."""

    def __init__(self, client):
        self.client, self.cursor, self.copy = client, "", {}

    def follow(self, rows=2):
        seen, more = [], True
        while more:
            reply = self.client.get("/api/v2/changes", {"since": self.cursor, "rows": rows}).json()
            self.cursor, more = reply["cursor"], reply["more"]
            seen += [(each["iati_identifier"], each["change"]) for each in reply["changes"]]
        current = self.indexed()
        for identifier, change in seen:
            if change == "removed":
                del self.copy[identifier]
            else:
                self.copy[identifier] = current.get(identifier)
        return seen

    def indexed(self):
        reply = self.client.get("/datastore/activity/select?fl=iati_identifier,iati_xml&rows=all&wt=jsonl")
        return {each["iati_identifier"]: each["iati_xml"] for each in map(json.loads, reply.getvalue().splitlines())}


@pytest.fixture
def follower(solr, client):
    return Follower(client)


def run(service, *arguments):
    with job() as running:
        service(running, *arguments)


def test_only_what_a_publisher_did_is_a_change(index, follower, monkeypatch):
    first, second = activity("A", transaction(1)), activity("B")
    index({"p/a": iati(first, second, activity("C"))})
    assert follower.follow() == [("A", "added"), ("B", "added"), ("C", "added")]

    index({"p/a": iati(first, activity("C"), generated="2022-01-01"), "p/moved": iati(second)})
    index({"q/older": iati(activity("A", updated="2010-01-01"))})
    pending.documents_lost(Entry.objects.all())
    run(operations.catch_up)
    monkeypatch.setattr(comparing, "READER_VERSION", 999)
    run(operations.reindex, list(Dataset.objects.values_list("pk", flat=True)))
    assert follower.follow() == []

    index({"p/a": iati(activity("c", title="Roads"), activity("D"))})
    assert follower.follow() == [("A", "changed"), ("C", "removed"), ("c", "added"), ("D", "added")]
    assert follower.copy == follower.indexed()


def test_an_activity_that_leaves_while_the_cores_are_cleared_is_removed(index, follower):
    index({"p/a": iati(activity("A"), activity("B"))})
    follower.follow()
    run(operations.clear_all)
    index({"p/a": iati(activity("A"))})
    assert follower.follow() == [("B", "removed")]


def test_the_activities_of_a_dataset_that_is_removed_while_it_is_cleared_are_removed(index, follower):
    index({"p/a": iati(activity("A")), "p/b": iati(activity("B"))})
    follower.follow()
    run(operations.clear_all)
    index({"p/a": iati(activity("A"))})
    assert follower.follow() == []
    run(operations.remove, [Dataset.objects.get(name="b").pk])
    assert follower.follow() == [("B", "removed")]


def test_a_change_is_listed_only_once_it_can_be_searched(index, follower, client, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(publishing, "_update", lambda *arguments: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            index({"p/a": iati(activity("A"))})
    assert client.get("/api/v2/changes").json()["changes"] == []
    run(operations.catch_up)
    assert follower.follow() == [("A", "added")]


def test_a_client_that_is_too_late_is_told_so(index, follower, client):
    def ask(since):
        return client.get("/api/v2/changes", {"since": since})

    before_all = ask("now").json()["cursor"]
    index({"p/a": iati(activity("A"))})
    ActivityChange.objects.update(published=F("published") - timedelta(days=91))
    follower.follow()
    index({"p/b": iati(activity("B"))})
    assert [ask(since).status_code for since in ("", before_all, "2001-01-01", "c99999-1", "soon")] == [410] * 4 + [400]
    assert follower.follow() == [("B", "added")]
    [latest] = ask(f"{ActivityChange.objects.get().published - timedelta(seconds=1):%Y-%m-%dT%H:%M:%S} 00:00").json()[
        "changes"
    ]
    assert ask(latest["at"]).json() == ask("now").json() == {"changes": [], "cursor": latest["cursor"], "more": False}


def test_the_explorer_and_its_feed_put_the_last_change_first(index, client):
    index(
        {
            "p/a": iati(
                activity("A", title="Old wells", updated="2030-01-01"), activity("B"), activity("R", title="Roads")
            )
        }
    )
    ActivityVersion.objects.update(changed="2020-01-01T00:00:00Z")
    pending.documents_lost(Entry.objects.all())
    index({"p/b": iati(activity("N", title="New &lt;b wells", updated="1999-01-01"))})
    page = client.get("/?q=wells&order=changed").content.decode()
    assert page.index("New &lt;b wells") < page.index("Old wells") and "Changed 2020-01-01" in page
    feed = etree.fromstring(client.get("/feed?q=wells").content)
    assert [each.text for each in feed.iterfind("{*}entry/{*}title")] == ["New <b wells", "Old wells", "Wells"]
    assert feed.findall("{*}entry/{*}updated")[1].text == "2020-01-01T00:00:00+00:00"


def test_a_follower_ends_with_the_index_through_real_versions_and_a_withdrawal(shared, index, follower):
    with zipfile.ZipFile(shared / "iati" / "versions.zip") as versions:
        pairs = sorted({name.split("/")[0] for name in versions.namelist() if name.endswith("old.xml")})
        for version in ("old", "new"):
            index({f"p/{pair}": versions.read(f"{pair}/{version}.xml") for pair in pairs})
            assert follower.follow(rows=500)
            assert follower.copy == follower.indexed()
    run(operations.remove, [Dataset.objects.get(name=pairs[0]).pk])
    assert {change for _, change in follower.follow(rows=500)} == {"removed"}
    assert follower.copy == follower.indexed()
    assert (len(pairs), len(follower.copy)) == (5, len(search("activity", fl="id")))
