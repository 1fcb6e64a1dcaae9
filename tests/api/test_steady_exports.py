"""A row that a commit did not change is exported exactly once, and in its place."""

import io
import json

import openpyxl
import pyarrow.parquet as pq
import pytest
from lxml import etree

from iaticloud.api.results import fetching
from iaticloud.search import get_solr
from tests.api import sample

COUNT = 24
IDENTIFIERS = [f"XM-A-{number:02}" for number in range(COUNT)]
READERS = {
    "json": lambda body: [row["iati_identifier"] for row in json.loads(body)["response"]["docs"]],
    "jsonl": lambda body: [json.loads(line)["iati_identifier"] for line in body.splitlines()],
    "csv": lambda body: body.decode().split()[1:],
    "xlsx": lambda body: [row[0] for row in openpyxl.load_workbook(io.BytesIO(body))["Data"].values][1:],
    "parquet": lambda body: pq.read_table(io.BytesIO(body))["iati_identifier"].to_pylist(),
    "iati": lambda body: etree.fromstring(body).xpath("//iati-identifier/text()"),
}
ORDERS = [
    "",
    "sort=score asc",
    "sort=hierarchy asc,score desc",
    "sort=query($a) desc&a=health",
    "sort=sub(termfreq(title_narrative,health),numdocs()) desc",
    "sort=iati_identifier desc",
    "defType=edismax&qf=title_narrative",
    "cursorMark=*",
    "start=5",
]


@pytest.fixture(scope="module")
def api(indexed, tmp_path_factory):
    path = tmp_path_factory.mktemp("steady") / "health.xml"
    activities = (
        sample.activity(identifier, "health " * (1 + number % 7), "clinics " * number, "2020-01-01")
        for number, identifier in enumerate(IDENTIFIERS)
    )
    path.write_text(sample.file_of(*activities))
    return indexed(path)


@pytest.fixture
def commits(api, monkeypatch):
    """A function after which every request to Solr is followed by a commit of other rows, which moves all scores."""
    solr, ask = get_solr(), fetching.ask
    added = []

    def ask_then_commit(*arguments):
        reply = ask(*arguments)
        # Rows without the word raise every score, and rows with it lower them again.
        title = "roads" if len(added) % 60 < 30 else "health"
        rows = [{"id": f"other{len(added) + n}", "title_narrative": [title], "duplicate": True} for n in range(30)]
        added.extend(rows)
        solr.update("activity", json.dumps(rows).encode())
        solr.commit("activity")
        return reply

    def start():
        monkeypatch.setattr(fetching, "FIRST_PAGE_ROWS", 4)
        monkeypatch.setattr(fetching, "MOST_PAGE_ROWS", 8)
        monkeypatch.setattr(fetching, "ask", ask_then_commit)

    yield start
    solr.delete_matching("activity", "id:other*")
    solr.commit("activity")


def exported(api, wt, more=""):
    return READERS[wt](api.body(f"q=health&rows=all&fl=iati_identifier&wt={wt}&{more}"))


@pytest.mark.parametrize("wt", READERS)
def test_every_format_gives_each_row_once(api, commits, wt):
    commits()
    assert sorted(exported(api, wt)) == IDENTIFIERS


@pytest.mark.parametrize("order", ORDERS)
def test_every_order_gives_each_row_once(api, commits, order):
    wanted = exported(api, "jsonl", order)
    commits()
    assert sorted(exported(api, "jsonl", order)) == sorted(wanted)


def test_the_order_is_kept(api, commits):
    order = "sort=sub(termfreq(title_narrative,health),numdocs()) desc"
    wanted = exported(api, "jsonl", order)
    commits()
    assert exported(api, "jsonl", order) == wanted


@pytest.mark.parametrize("order", ["", "sort=score asc"])
def test_a_list_of_ids_that_takes_several_requests_is_whole(api, commits, monkeypatch, order):
    monkeypatch.setattr(fetching, "MOST_SKIPPED", 10)
    commits()
    assert sorted(exported(api, "jsonl", order)) == IDENTIFIERS


@pytest.mark.parametrize(
    "more", ["rows=99", "rows=9", "start=3&rows=11", "cursorMark=*&rows=9", "cursorMark=*&rows=99"]
)
def test_a_ranked_reply_is_the_same_in_pages(api, monkeypatch, more):
    query = f"q=health&fl=iati_identifier,score&omitHeader=true&{more}"
    whole = api.json(query)
    monkeypatch.setattr(fetching, "FIRST_PAGE_ROWS", 2)
    monkeypatch.setattr(fetching, "MOST_SKIPPED", 5)
    monkeypatch.setattr(fetching, "MOST_PAGE_BYTES", 600)
    assert api.json(query) == whole
