"""The example data shows what the README says that it shows."""

import pytest
from django.core.management import call_command

from harness import ROOT
from tests.direct_indexing.support import grouped, index_paths
from tests.explorer.pages import visit

EXAMPLES = ROOT / "examples" / "iati"
FUNDER, INTERMEDIARY, IMPLEMENTER = "XM-EXAMPLE-1-WASH-KE", "XM-EXAMPLE-2-KE", "XM-EXAMPLE-3-WELLS"


@pytest.fixture(scope="module", autouse=True)
def indexed(reset):
    reset()
    index_paths(EXAMPLES)


def test_both_sides_report_each_link_of_the_chain(client):
    links = client.get("/api/v2/chain", {"id": INTERMEDIARY}).json()["links"]
    assert {(link["from"], link["to"], link["declared_by"]) for link in links} == {
        (FUNDER, INTERMEDIARY, "both"),
        (INTERMEDIARY, IMPLEMENTER, "both"),
    }
    assert grouped("implementer", country="KE", currency="GBP")["XM-EXAMPLE-3"] >= 2_920_000


def test_the_boreholes_are_on_a_map(client):
    assert len(visit(f"/activity/{IMPLEMENTER}").xpath("//figure//svg//circle")) == 5
    in_kenya = client.get("/api/v2/activity", {"q": "recipient_country_code:KE", "wt": "geojson"})
    assert in_kenya.getvalue().count(b'"Point"') == 5


def test_there_are_loans_grants_markers_and_forward_budgets():
    assert grouped("finance_group")["loan"] == 4_350_000
    assert grouped("finance_group")["grant"] > 0
    assert grouped("country", marker="1:2").keys() == {"SN", "ML", "298"}
    assert {"2026", "2027", "2028", "2029"} <= set(map(str, grouped("year", type="budget")))


def test_once_indexed_it_has_one_finding(capsys):
    with pytest.raises(SystemExit):
        call_command("validate", EXAMPLES)
    assert "Checked 4 files: 0 critical, 1 error, 0 warning, 0 advisory." in capsys.readouterr().out
