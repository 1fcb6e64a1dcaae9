"""Flat tables, and snapshots of them."""

import csv
import io
import json
import os
import re
import zipfile
from collections import Counter

import duckdb
import openpyxl
import pyarrow.parquet as pq
import pytest
from django.core.management import CommandError, call_command
from lxml import etree

from direct_indexing.ledger import codelists
from direct_indexing.models import Entry
from direct_indexing.standard.tree import TREES
from direct_indexing.tables import snapshots
from direct_indexing.tables.cores import every_table
from direct_indexing.tables.rows import RowMaker
from harness import ROOT
from tests.direct_indexing.support import activity, budget, iati, job, totals, transaction, write


def named(tag, text):
    return f"<{tag}><narrative>{text}</narrative></{tag}>"


PERIODS = (
    '<period><target value="9"/><actual value="4"/></period><period><actual value="1"/><actual value="2"/></period>'
)
RESULT = (
    f'<result type="1">{named("title", "Water")}<indicator>{named("title", "Wells dug")}{PERIODS}</indicator></result>'
)
PARTS = (
    '<participating-org ref="XM-F" role="1" type="10"/><participating-org role="4"><narrative>=Diggers</narrative></participating-org>'
    '<recipient-country code="KE" percentage="75"/><recipient-country code="UG" percentage="25"/>'
    f"<location/><location>{named('name', 'Nairobi')}<point><pos>-1.28 36.82</pos></point></location>"
)
AID_TYPES = '<aid-type code="1"/><aid-type code="1" vocabulary="2"/><aid-type code="1" vocabulary="3"/>'
ORGANISATION = b"""<iati-organisations version="2.03"><iati-organisation default-currency="USD">
<organisation-identifier>XM-T</organisation-identifier><name><narrative>Test agency</narrative></name>
<total-budget><period-start iso-date="2020-01-01"/><value value-date="2020-01-01">70</value>
<budget-line ref="a"><value value-date="2020-01-01">30</value></budget-line></total-budget></iati-organisation></iati-organisations>"""
FILES = {
    "t/all": iati(
        activity(
            "A", PARTS + budget(5) + budget(8, kind=2) + transaction(100, day="2020-01-01", body=AID_TYPES) + RESULT
        ),
        activity("B", "<location/>" + transaction(7), title="Roads", reporter='ref="XM-S" secondary-reporter="1"'),
    ),
    "u/copy": iati(activity("A", transaction(1000), updated="2010-01-01")),
    "t/organisation": ORGANISATION,
}


@pytest.fixture(scope="module")
def site(indexed, tmp_path_factory):
    return indexed(*write(tmp_path_factory.mktemp("tables"), FILES))


@pytest.fixture(scope="module")
def snapshot(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysis") / "snapshot"
    call_command("snapshot", folder, stdout=io.StringIO())
    return folder


def rows(site, table, columns, query=""):
    found = site.docs(f"fl={columns}&sort=iati_identifier asc&{query}", f"tables/{table}")
    return [tuple(row.get(name) for name in columns.split(",")) for row in found]


def test_each_element_is_a_row_with_its_activity_and_its_names(site):
    columns = "iati_identifier,title,reporting_org_name,participating_org_role_name,participating_org_narrative"
    assert rows(site, "participating_orgs", columns) == [
        ("A", "Wells", "Test agency", "Funding", None),
        ("A", "Wells", "Test agency", "Implementing", "=Diggers"),
    ]
    assert rows(site, "locations", "location_name_narrative,latitude", "q=wells") == [(None, None), ("Nairobi", -1.28)]
    assert rows(site, "budgets", "budget_value_usd,budget_replaced") == [(5, True), (8, False)]
    [line] = site.docs("", "tables/organisation_total_budget_budget_lines")
    assert (line["title"], line["total_budget_budget_line_value_usd"]) == ("Test agency", 30)


def test_a_table_alone_has_the_rows_that_it_has_among_the_others(site):
    """Alone, it skips the records without its element, and converts no money that it does not show."""
    keys, tables = list(Entry.objects.values_list("key", flat=True)), every_table().values()

    def made(maker):
        found = {}
        for name, rows in maker.rows(keys):
            columns = [column.name for column in every_table()[name].columns]
            found.setdefault(name, []).extend([row.get(column) for column in columns] for row in rows)
        return found

    together = made(RowMaker(tables))
    assert len(together) > 10
    for table in tables:
        assert made(RowMaker([table])).get(table.name) == together.get(table.name), table.name


def test_every_code_has_a_name_from_the_list_of_its_vocabulary(site):
    columns = {column.name for table in every_table().values() for column in table.columns}
    assert columns >= {"description_type_name", "collaboration_type_name", "transaction_provider_org_type_name"}
    codelists.store({"AidType": {"1": "By the DAC"}, "EarmarkingCategory": {"1": "Unearmarked"}})
    maker = RowMaker([every_table()["transaction_aid_types"]])
    made = [
        row for _, of_entry in maker.rows([each["id"] for each in site.docs("fl=id", "activity")]) for row in of_entry
    ]
    assert [row["transaction_aid_type_name"] for row in made] == ["By the DAC", "Unearmarked", None]


def test_a_period_says_what_it_is_of_and_never_gives_one_part_for_the_whole(site):
    columns = "result_title_narrative,result_indicator_title_narrative,result_indicator_period_actual_value"
    assert rows(site, "indicator_periods", columns) == [("Water", "Wells dug", "4"), ("Water", "Wells dug", None)]
    [(_, first), (_, second)] = rows(site, "indicator_periods", "parent_id,id")
    actuals = rows(site, "indicator_period_actuals", "parent_id,result_indicator_period_actual_value")
    assert actuals == [(first, "4"), (second, "1"), (second, "2")]


def test_the_flows_count_what_the_totals_count(site):
    spending = [row[1:] for row in rows(site, "flows", "type_name,country_name,value_usd") if row[0] == "Disbursement"]
    assert spending == [("Kenya", 75), ("Uganda", 25)]
    assert ("B", 7) in rows(site, "flows", "iati_identifier,value_usd", "secondary=true")
    assert rows(site, "transactions", "transaction_value,secondary") == [(100, False), (7, True)]
    assert (1000, True) in rows(site, "transactions", "transaction_value,duplicate", "duplicates=all")


def test_every_format_and_the_command_give_the_same_rows(site, tmp_path):
    def body(written_as):
        return site.body(f"wt={written_as}&fl=id,latitude&sort=id asc", "tables/locations")

    expected = [row["id"] for row in json.loads(body("json"))["response"]["docs"]]
    assert len(set(expected)) == 3
    assert [json.loads(line)["id"] for line in body("jsonl").splitlines()] == expected
    assert [row[0] for row in csv.reader(body("csv").decode().splitlines())][1:] == expected
    assert [row[0] for row in openpyxl.load_workbook(io.BytesIO(body("xlsx"))).active.values][1:] == expected
    assert pq.read_table(io.BytesIO(body("parquet")))["id"].to_pylist() == expected
    call_command("export", "locations", "sort=id asc", tmp_path / "out.parquet", stdout=io.StringIO())
    assert pq.read_table(tmp_path / "out.parquet")["id"].to_pylist() == expected
    assert "Did you mean locations?" in site.refusal("", "tables/location", 404)
    with pytest.raises(CommandError, match="Did you mean locations"):
        call_command("export", "location", "", tmp_path / "out.csv")


def test_a_snapshots_description_is_true_of_its_files(snapshot):
    package = json.loads((snapshot / "datapackage.json").read_text())
    tables = {each["name"]: pq.read_table(snapshot / each["path"]) for each in package["resources"]}
    assert {"datapackage", *tables} == {path.stem for path in snapshot.iterdir()}
    assert package["licenses"] == [{"name": "notspecified"}]
    for resource in package["resources"]:
        table = tables[resource["name"]]
        assert table.column_names == [field["name"] for field in resource["schema"]["fields"]]
        assert len(set(table["id"].to_pylist())) == len(table) == resource["rows"]
        for key in resource["schema"]["foreignKeys"]:
            assert set(table[key["fields"][0]].to_pylist()) <= set(
                tables[key["reference"]["resource"]]["id"].to_pylist()
            )
    days = f"SET TimeZone = 'America/Lima'; SELECT year(transaction_transaction_date_iso_date) FROM '{snapshot}/transactions.parquet'"
    assert duckdb.connect().sql(days).fetchall() == [(2020,), (2020,)]


def test_the_manuals_examples_run(snapshot, monkeypatch, capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "tables.md").read_text(), re.DOTALL)
    monkeypatch.chdir(snapshot.parent)
    assert len(examples) == 2
    for example in examples:
        exec(example, {})
        assert re.search(r"Kenya\W+75\.0\W+Uganda\W+25\.0", capsys.readouterr().out)


def test_the_latest_snapshot_can_be_downloaded_and_two_are_kept(site):
    assert "No snapshot" in site.refusal("", "snapshot", 404)
    addresses = []
    for _ in range(3):
        with job() as running:
            snapshots.publish(running)
        addresses.append(site.client.get("/api/v2/snapshot/flows.parquet").url)
    assert [site.client.get(address).status_code for address in addresses] == [404, 200, 200]
    assert sum(
        pq.read_table(io.BytesIO(site.client.get(addresses[2]).getvalue()))["value_usd"].to_pylist()
    ) == pytest.approx(108)
    assert json.loads(site.client.get("/api/v2/snapshot", follow=True).getvalue())["resources"]


def test_real_files_give_the_rows_of_their_xml_and_the_total(shared, indexed, tmp_path):
    """A few files, or with TEST_WHOLE_CORPUS all that can be read. It comes last, as it replaces the index."""
    some = ("dfid/dfid-bi.xml", "worldbank/world-bank-2024.xml", "minbuza_nl/minbuza_nl-org.xml")
    with zipfile.ZipFile(shared / "iati" / "corpus.zip") as archive:
        archive.extractall(tmp_path / "files", None if os.environ.get("TEST_WHOLE_CORPUS") else some)
    indexed(tmp_path / "files")
    call_command("snapshot", tmp_path / "snapshot", stdout=io.StringIO())
    expected = rows_in_published_xml()
    found = {name: pq.read_metadata(tmp_path / "snapshot" / f"{name}.parquet").num_rows for name in expected}
    assert found == expected
    assert expected["transactions"] and expected["organisation_total_budgets"]
    spent = f"SELECT sum(value_usd) FROM '{tmp_path}/snapshot/flows.parquet' WHERE type IN ('3', '4')"
    assert duckdb.sql(spent).fetchall()[0][0] == pytest.approx(totals(net="false")["total"], rel=1e-9)


# What version 1 had in place of a table's element. One of its `administrative` elements names up to three areas.
FORMER = {
    "documents": "count(activity-website)",
    "document_categories": "count(activity-website)",
    "location_location_ids": "count(location/gazetteer-entry)",
    "location_administratives": "count(location/administrative/@*[contains('country adm1 adm2', name())][normalize-space()])"
    " - count(location/administrative[not(@code)][normalize-space(concat(@country, @adm1, @adm2))])",
}


def rows_in_published_xml():
    """Counted by XPath in the copies that count, with version 1's elements under their later names."""
    from direct_indexing.ledger.content import published_xml
    from direct_indexing.models import Entry

    paths = {}
    for name, table in every_table().items():
        if table.element:
            [dotted] = [node.dotted for node, _ in TREES[table.kind].walk() if node.field == table.element]
            paths[name] = (
                f"iati-{table.kind}",
                etree.XPath(f"count({dotted.replace('.', '/')}) + {FORMER.get(name, 0)}"),
            )
    counts = Counter(dict.fromkeys(paths, 0))
    for _, xml in published_xml(list(Entry.objects.filter(duplicate=False).values_list("key", flat=True))):
        element = etree.fromstring(xml)
        counts.update({name: int(count(element)) for name, (tag, count) in paths.items() if tag == element.tag})
    return dict(counts)
