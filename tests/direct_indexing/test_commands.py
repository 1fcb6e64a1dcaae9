import io

import openpyxl

from harness import ROOT
from harness.servers import free_port
from harness.site import Site
from tests.direct_indexing.support import activity, iati, transaction, write


def test_the_example_is_indexed_queried_and_totalled(here, solr, client, tmp_path):
    summary = here.json("index", ROOT / "examples" / "iati")
    assert (summary["cores"]["activity"], summary["problems"]) == (9, {})
    reply = here.json("query", "activity", "q=santé AND recipient-country.code:SN&fl=iati_identifier,sector.code")
    assert reply["response"]["docs"] == [{"iati_identifier": "XM-EXAMPLE-1-HEALTH", "sector.code": ["12220"]}]
    asked = "group_by=country,sector&country=NP"
    assert client.get(f"/api/v2/totals?{asked}").json()["rows"][0] == {
        "country": "NP",
        "country_name": "Nepal",
        "sector": "23210",
        "sector_name": "Energy generation, renewable sources",
        "value": 2_827_500,
    }
    assert "Total: 4,350,000.00 USD" in here.run("totals", asked, tmp_path / "totals.xlsx").stdout
    for workbook in (tmp_path / "totals.xlsx", io.BytesIO(client.get(f"/api/v2/totals?{asked}&wt=xlsx").getvalue())):
        rows, notes = (list(sheet.values) for sheet in openpyxl.load_workbook(workbook))
        assert sum(row[4] for row in rows[1:]) == 4_350_000
        assert ("Filter: country", "NP (Nepal)") in notes
    assert client.get("/api/v2/totals?contry=NP").status_code == 400


def test_exit_codes_and_the_problem_list(here, solr, tmp_path):
    good, bad = write(tmp_path, {"p/good": iati(activity("A", transaction("1,500"))), "p/bad": b"<html/>"})
    assert "p/bad: The file is an HTML page" in here.run("index", good, bad, tmp_path / "absent.xml").stdout
    assert here.run("index", bad, check=False).returncode == 1
    [problem] = here.json("problems", "good")
    assert (problem["dataset"], problem["activity"], problem["line"], problem["text"]) == ("p/good", "A", 7, "1,500")
    here.run("remove", "p/good")
    assert solr.count("activity") == 0


def test_a_solr_that_is_down_is_an_error_that_hides_its_password(here, solr):
    site = Site(here.home, SOLR_URL=f"http://admin:hunter2@127.0.0.1:{free_port()}/solr")
    done = site.run("index", ROOT / "examples" / "iati", check=False)
    assert done.returncode == 1
    assert "Solr did not answer" in done.stderr
    assert "hunter2" not in done.stderr
    assert "Traceback" not in done.stderr
