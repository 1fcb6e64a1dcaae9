"""The shared questions about totals and search, each asked of its own file, with the answers in their expected.md."""

import csv
import functools
import io

import pytest
from django.core.management import call_command
from django.test import Client

from tests.direct_indexing.support import index_paths, problems
from tests.explorer.pages import visit


@pytest.fixture(scope="module")
def index_alone(shared, reset, tmp_path_factory):
    """A function that leaves one file in the index: each replaces the last, as one dataset."""
    reset()
    call_command("import_codelists", shared / "iati" / "standard" / "codelists", stdout=io.StringIO())
    path = tmp_path_factory.mktemp("questions") / "question.xml"

    @functools.lru_cache(maxsize=1)
    def index(name):
        path.write_bytes((shared / "questions" / f"{name}.xml").read_bytes())
        index_paths(path)

    return index


def ask(question):
    return Client().get(f"/api/v2/totals?{question}").json()


def ending(identifier):
    return identifier.rpartition("-")[2]


def found(**parameters):
    reply = Client().get("/api/v2/activity", {"q": "*:*", "fl": "iati_identifier", **parameters}).json()
    return sorted(ending(each["iati_identifier"]) for each in reply["response"]["docs"])


def found_by_box(words):
    links = visit(q=words).xpath("//*[@id='activities']//*[@class='listing']/li/div/a/@href")
    return sorted(ending(link) for link in links)


@pytest.mark.parametrize(
    ("name", "question", "total"),
    [
        ("marker-zero", "q=desertification", 0),
        ("or-default", "q=girls education", 1),
        ("dac3-sectors", "sector_group=311", 1110),
        ("region-other-vocabulary", "country=KE", 620),
        ("region-other-vocabulary", "", 1590),
        ("country-list-in-code", "country=KE", 86),
        ("provider-omitted", "provider_org=XM-NEW", 1200),
        ("provider-omitted", "type=1&receiver_org=XM-NEW", 5000),
        ("budget-revised-overlap", "type=budget&q=iati_identifier:XM-NEW-BR1", 500),
        ("budget-revised-overlap", "type=budget&q=iati_identifier:XM-NEW-BR2", 395),
        ("identifier-line-break", "type=budget", 100),
        ("undated", "year=2020", 100),
        ("humanitarian", "humanitarian=true", 100),
        ("internal-transfer", "reporting_org=XM-NEW", 600),
        ("org-alias", "receiver_org=41122", 70),
        ("org-alias", "receiver_org=XM-DAC-41122", 70),
        ("org-alias", "receiver_org=UNICEF", 70),
        ("net", "", 200),
        ("net", "net=false", 300),
        ("net", "reporting_org=XM-EX-7", 100),
    ],
)
def test_totals(index_alone, name, question, total):
    index_alone(name)
    assert ask(question)["total"] == pytest.approx(total, abs=0.01)


def test_an_outlier_counts_and_is_doubtful(index_alone):
    index_alone("outlier")
    reply = ask("")
    assert reply["total"] == reply["doubtful"] == 1_064_489_519
    assert any("doubtful" in kind for kind, _, _ in problems())


def test_a_channel_code_is_no_identity(index_alone):
    index_alone("channel-code")
    assert sorted(row["value"] for row in ask("group_by=receiver_org")["rows"]) == [1, 99]


def test_a_list_in_a_csv_can_be_split_again(index_alone):
    index_alone("csv-awkward-text")
    reply = Client().get("/api/v2/activity?q=*:*&wt=csv&fl=participating_org_ref,participating_org_narrative")
    _, cells = csv.reader(io.StringIO(reply.getvalue().decode()))
    items = csv.reader(cells, delimiter="|", escapechar="\\", quoting=csv.QUOTE_NONE)
    assert list(items) == [["XM-A", "XM-B"], ["Water | Sanitation Unit", "Partner"]]


def test_words_that_were_run_together(index_alone):
    index_alone("search-run-together")
    for word in ("latrines", "dug", "irrigation", "boreholes", "response", "acqua", "εκπαιδευση", "التعليم", "отчет"):
        assert len(found(q=word)) == 1, word
    assert found(q="organic") == found(q="klmp") == []


def test_markup_in_narratives(index_alone):
    index_alone("narrative-markup")
    assert [found(q=word) for word in ("second", "santé", "cooperatives")] == [["H5"], ["H3"], ["H4"]]


def test_operators_and_curly_quotes(index_alone):
    index_alone("search-boolean")
    assert found_by_box('"walking frames" OR "reading glasses"') == ["B1", "B2"]
    assert found_by_box("walking -frames") == ["B3"]
    assert found(q="“walking frames”") == ["B1"]


def test_only_the_standards_markers_are_combined(index_alone):
    index_alone("policy-marker")
    assert found(fq="policy_marker_combined:1__2") == ["M1"]


def test_a_role_is_tied_to_its_organisation(index_alone):
    index_alone("role-and-type")
    assert found(fq="participating_org:(role:1 AND ref:XM-GOV)") == ["O1"]
    assert found(fq="participating_org:(role:4 AND type:21)") == ["O1"]
