import csv
import gzip
import io
import json
from datetime import datetime

import openpyxl
import pyarrow.parquet as pq
import pytest
from lxml import etree

from iaticloud import registry
from iaticloud.api.protocol.parameters import Parameters
from iaticloud.api.query import fields
from iaticloud.api.results import fetching
from iaticloud.api.select import search
from iaticloud.exports import cells, parquet, xlsx
from iaticloud.exports.cells import Column
from solr.fields import Kind
from tests.api import sample
from tests.api.sample import A1, A2, A10, AWKWARD_TITLE, B1, C1, FORMULA, VISIBLE

ALL = "rows=10000000009&sort=iati_identifier asc"


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(cells, "CHUNK_BYTES", 50)
    monkeypatch.setattr(fetching, "FIRST_PAGE_ROWS", 1)
    monkeypatch.setattr(fetching, "MOST_PAGE_ROWS", 2)
    monkeypatch.setattr(fetching, "MOST_SKIPPED", 1)


def sheets(body):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(body))}


@pytest.mark.parametrize(
    "more",
    ["", "rows=3", "start=2", "start=3&rows=1", "start=9", "cursorMark=*", "omitHeader=true", "facet.field=hierarchy"],
)
def test_a_streamed_reply_equals_a_whole_one(api, request, more):
    def reply():
        found = api.json(f"{more}&{ALL}&fl=*")
        found.get("responseHeader", {}).pop("QTime", None)
        return found

    whole = reply()
    request.getfixturevalue("small_pages")
    assert reply() == whole


def test_a_page_that_is_too_large_is_fetched_in_pieces(api, monkeypatch):
    whole = api.docs("fl=*")
    monkeypatch.setattr(fetching, "MOST_PAGE_BYTES", 2000)
    assert not search(registry.cores()["activity"], Parameters([("fl", "*")])).is_whole
    assert api.docs("fl=*") == whole


def test_csv_opens_correctly(api, small_pages):
    fl = "iati_identifier,title_narrative,description.narrative,sector_code,sector_percentage,transaction_value,gone"
    response = api.get(f"{ALL}&wt=csv&fl={fl},sector_code", HTTP_ACCEPT_ENCODING="gzip")
    assert response["Content-Disposition"] == 'attachment; filename="activity.csv"'
    assert response["X-Total-Count"] == "5"
    text = gzip.decompress(response.body).decode()
    assert text.startswith("\ufeff") and "\\" not in text
    assert list(csv.reader(io.StringIO(text[1:], newline=""))) == [
        fl.split(","),
        [
            A1,
            "Data science for water",
            "Boreholes in Turkana",
            "14030|007|11220",
            "70||30",
            "100|100|-25.5",
            "",
        ],
        [A2, "Science needs open and trusted data", "Schools for girls", "11220", "", "25000000000000000", ""],
        [A10, "Database of clinics", "'" + FORMULA, "", "", "40", ""],
        [B1, AWKWARD_TITLE, "Date palms", "", "", "7", ""],
        [C1, "Old roads", "", "", "", "", ""],
    ]
    assert api.csv("wt=csv&q=transaction_type:4&fl=transaction.value", "transaction")[1:] == [["-25.5"]]


def test_solrs_csv_parameters_apply(api):
    query = (
        f"q=iati_identifier:{A1}&wt=csv&fl=sector_code,recipient_country_code,tag_code&csv.separator=;&csv.header=false"
        "&csv.mv.separator=,&f.sector_code.csv.separator=/&csv.null=NA&csv.newline=\\n&csv.bom=false"
    )
    assert api.body(query) == b"14030/007/11220;KE,UG;NA\n"
    assert "one character" in api.refusal("wt=csv&csv.separator=ab")


def test_xlsx_keeps_zeros_numbers_dates_and_text(api, small_pages):
    fl = "iati_identifier,description_narrative,transaction_value,transaction_date_iso_date,sector_code"
    body = api.body(f"{ALL}&wt=xlsx&fl={fl}")
    rows = sheets(body)["Data"]
    assert [row[0] for row in rows] == ["iati_identifier", *VISIBLE]
    assert rows[3] == (A10, FORMULA, 40, datetime.fromisoformat("2023-01-01"), None)
    assert rows[1][2:] == (
        "100|100|-25.5",
        "2020-03-01T00:00:00Z|2021-03-01T00:00:00Z|2021-06-01T00:00:00Z",
        "14030|007|11220",
    )
    sheet = openpyxl.load_workbook(io.BytesIO(body))["Data"]
    assert (sheet["B4"].data_type, sheet["C3"].number_format) == ("s", "0")


def test_a_long_result_continues_on_the_next_sheet(api, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 3)
    found = sheets(api.body(f"{ALL}&wt=xlsx&fl=iati_identifier"))
    heading = ("iati_identifier",)
    assert found == {"Data": [heading, (A1,), (A2,)], "Data 2": [heading, (A10,), (B1,)], "Data 3": [heading, (C1,)]}


def test_json_lines_and_parquet_hold_the_documents(api, small_pages):
    query = f"{ALL}&fl=iati_identifier,sector_percentage,transaction_humanitarian,activity-date.start-actual,n:add(1,2)"
    assert [json.loads(line) for line in api.body(query + "&wt=jsonl").splitlines()] == api.docs(query)
    rows = pq.read_table(io.BytesIO(api.body(query + "&wt=parquet"))).to_pylist()
    assert [row["iati_identifier"] for row in rows] == list(VISIBLE)
    assert rows[0]["sector_percentage"] == [70, None, 30]
    assert rows[0]["activity-date.start-actual"] == datetime.fromisoformat("2020-01-15T00:00Z")
    assert (rows[2]["transaction_humanitarian"], rows[2]["n"]) == ([True], 3)


@pytest.mark.parametrize("core", fields.public_cores())
def test_every_field_of_every_core_can_be_exported(api, core):
    found = api.json("rows=0", core)["response"]["numFound"]
    names = len(registry.cores()[core].names)
    table = pq.read_table(io.BytesIO(api.body("fl=*&rows=all&wt=parquet", core)))
    assert (table.num_rows, table.num_columns) == (found, names)
    assert [len(row) for row in api.csv("fl=*&rows=all&wt=csv", core)] == [names] * (found + 1)
    assert len(sheets(api.body("fl=*&rows=all&wt=xlsx", core))["Data"]) == found + 1


@pytest.mark.parametrize("paged", [False, True])
def test_iati_gives_the_activities_as_published(api, request, paged):
    if paged:
        request.getfixturevalue("small_pages")

    def canonical(roots):
        return [etree.tostring(each, method="c14n") for root in roots for each in root.iter("iati-activity")]

    root = etree.fromstring(api.body(f"{ALL}&wt=iati"))
    published = canonical(etree.fromstring(text) for text in sample.FILES.values())
    del published[4]
    assert canonical([root]) == published
    assert root.get("version") == "2.03"
    assert root[-1].getprevious().text == " published as version 1.03 "
    assert etree.fromstring(api.body("q=roads&wt=xslt&tr=activity-xml.xsl")).get("version") == "1.03"
    assert len(etree.fromstring(api.body("q=nothing&wt=iati"))) == 0


def test_the_stylesheets_have_their_columns(api, shared):
    for name, expected in json.loads((shared / "clients" / "csv_columns.json").read_text()).items():
        assert api.csv(f"wt=xslt&tr={name}&rows=1")[0] == expected["columns"]


def test_every_column_of_the_stylesheets_has_a_field():
    from direct_indexing.formats import FORMATS

    sources = {
        entry.partition(":")[2]
        for each in FORMATS
        if each.name == ""
        for entry in dict(each.parameters)["fl"].split(",")
    }
    assert not sources - registry.cores()["activity"].names.keys()


def test_the_stylesheets_give_a_row_for_each_activity_country_or_sector(api):
    def table(core, name, *wanted):
        heading, *rows = api.csv(f"q=water OR roads&{ALL}&wt=xslt&tr={name}", core)
        return [[row[heading.index(column)] for column in wanted] for row in rows]

    assert table("activity", "activity-csv.xsl", "transaction_type_code", "usd_transaction_value")[0] == [
        "3|3|4",
        "100|100|-25.5",
    ]
    countries = table("activity-country", "activity-country-csv.xsl", "iati_identifier", "recipient_country_code")
    assert countries == [[A1, "KE"], [A1, "UG"], [B1, ""], [C1, ""]]
    sectors = table("activity-sector", "v3-activity-sector-csv.xsl", "sector.code", "sector.percentage")
    assert sectors[:3] == [["14030", "70"], ["007", ""], ["11220", "30"]]


def test_export_saves_every_match_and_a_failure_keeps_the_old_file(api, here, tmp_path):
    path = tmp_path / "all.CSV"
    done = here.run("export", "transaction", "q=*:*&fl=iati_identifier,transaction_value", path)
    assert "Saved 6 documents" in done.stdout and "Exporting: 100%" in done.stderr
    saved = path.read_bytes()
    assert len(saved.splitlines()) == 7
    failed = here.run("export", "transaction", "q=nope:1", path, check=False)
    assert failed.returncode == 1 and "no field nope" in failed.stderr
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (saved, [path])


def test_query_prints_tables_and_reads_a_plus_sign_as_typed(api):
    from django.core.management import call_command

    output = io.StringIO()
    line = "q=+data -water AND activity_date_start_actual:[* TO NOW+1DAY]&fl=iati_identifier&facet.field=sector_code"
    call_command("query", "activity", line + "&facet.mincount=1", stdout=output)
    lines = [line.split() for line in output.getvalue().splitlines()]
    assert [A2] in lines and ["1", "of", "1", "shown"] in lines and ["11220", "1"] in lines


def test_parquet_is_sent_in_row_groups_of_a_size(monkeypatch):
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 3 * 8 * parquet.BATCH_ROWS)
    rows = ([number] for number in range(7 * parquet.BATCH_ROWS))
    file = pq.ParquetFile(io.BytesIO(b"".join(parquet.parquet_chunks([Column("n", Kind.INTEGER)], rows))))
    sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
    assert sizes == [3 * parquet.BATCH_ROWS, 3 * parquet.BATCH_ROWS, parquet.BATCH_ROWS]
