import io
import json

import pytest
from django.core.management import CommandError, call_command


@pytest.fixture
def report(validated, client):
    return client.get("/publisher/wells.json").json()


def problems(*arguments):
    output = io.StringIO()
    call_command("problems", *arguments, stdout=output)
    return output.getvalue()


def test_what_affects_most_money_comes_first(report):
    listed = [
        (each["kind"], each["value_usd"], each["activities"], each["examples"][0]["activity"])
        for each in report["priorities"]
    ]
    assert listed == [
        ("doubtful", 20_000_000, 1, "XM-T-DOUBT"),
        ("broken_links", 800, 1, "XM-T-LINK"),
        ("no_place", 600, 2, "XM-T-NOWHERE"),
        ("no_rate", None, 1, "XM-T-RATE"),
        ("no_sector", 40, 1, "XM-T-NOTHING"),
        ("no_date", 30, 1, "XM-T-NEVER"),
        ("shared_identifiers", 3, 1, "XM-T-SHARED"),
    ]
    assert report["priorities"][3]["unconverted"] == [{"currency": "GHC", "values": 1, "amount": 50}]
    assert report["priorities"][-1]["examples"][0]["detail"] == "wells-two publishes it too, and their copy counts."


def test_datasets_findings_and_problems(report):
    broken, main = report["datasets"]
    assert (broken["status"], broken["validation"]["status"]) == ("refused", "Critical")
    assert (main["activities"], main["last_updated"], main["latest_transaction"]) == (9, "2021-01-01", "2020-03-15")
    assert [kind["kind"] for kind in report["problems"]][:2] == ["file refused", "doubtful spending"]
    [no_sector] = [kind for kind in report["findings"] if kind["id"] == "6.2.2"]
    assert (no_sector["count"], no_sector["value_usd"]) == (1, 40)
    assert no_sector["examples"][0]["activity"] == "XM-T-NOTHING"
    errors = [kind["value_usd"] for kind in report["findings"] if kind["severity"] != "critical"]
    assert errors == sorted(errors, reverse=True)


def test_the_page_and_the_command_show_the_same_report(report, client):
    page = client.get("/publisher/wells").text
    assert page.index("Doubtful amounts") < page.index("Spending with no place") < page.index("US$40<")
    assert "XM-T-&lt;b&gt;GONE" in page
    assert client.get("/publisher/WELLS?wt=json").json() == report == json.loads(problems("wells", "--json"))
    assert client.get("/publisher/wells", headers={"Accept": "application/json"}).json() == report
    assert "3. Spending with no place: 600 USD in 2 activities" in problems("wells")
    assert [client.get(f"/publisher/nobody{ending}").status_code for ending in ("", ".json")] == [404, 404]


def test_the_command_still_takes_a_dataset(validated):
    assert [each["kind"] for each in json.loads(problems("theirs", "--json"))] == ["duplicate identifier"]
    [doubt] = json.loads(problems("wells", "--kind", "doubtful spending", "--json"))
    assert doubt["activity"] == "XM-T-DOUBT"
    with pytest.raises(CommandError, match="no dataset nobody"):
        problems("nobody")
