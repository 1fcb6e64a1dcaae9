"""A total means what was asked, and says what it leaves out: in the API, the command and the explorer."""

import csv
import io

import pytest
from django.core.management import CommandError, call_command

from direct_indexing.jobs import operations
from direct_indexing.ledger import codelists
from direct_indexing.models import Dataset
from iaticloud.errors import Refused
from tests.direct_indexing.support import (
    activity,
    budget,
    iati,
    index_paths,
    job,
    money,
    related,
    totals,
    transaction,
    write,
)
from tests.explorer.pages import bar_links, bars, figure, link, listed, section, sheets, text, visit

LISTS = {
    "Sector": {"31120": "Agricultural development", "12220": "Basic health care", "15150": "Other", "43010": "Other"},
    "SectorCategory": {"311": "Agriculture", "122": "Basic Health"},
    "Region": {"298": "Africa, regional"},
    "AidType": {"C01": "Project-type interventions"},
    "FinanceType": {"110": "Standard grant"},
}
PLANS = f"""
<participating-org ref="XM-PAID" role="4"><narrative>Paid trust</narrative></participating-org>
<participating-org role="4"><narrative>Unpaid trust</narrative></participating-org>
<policy-marker code="01" significance="2"/><policy-marker code="8" significance="0"/>
<policy-marker vocabulary="99" code="1" significance="1"><narrative>Youth</narrative></policy-marker>
{budget(18_000_000)}{related("XM-T-CHILD", 2)}
<planned-disbursement><period-start iso-date="2021-04-01"/>{money(250, "GBP", "2020-03-01")}</planned-disbursement>
"""


def coded(country=None, sector=None):
    place = f'<recipient-country code="{country}"/>' if country else ""
    return place + (f'<sector code="{sector}"/>' if sector else "")


def paid(value, name, ref=""):
    return transaction(value, body=f'<receiver-org ref="{ref}"><narrative>{name}</narrative></receiver-org>')


@pytest.fixture(scope="module", autouse=True)
def indexed(reset, tmp_path_factory):
    reset()
    codelists.store(LISTS)
    defaults = '<default-aid-type code="C01"/><default-finance-type code="110"/>'
    false_currencies = "".join(transaction(9, currency=each) for each in ("12", "7.5", "ZZZ", "GHC", "KPW"))
    file = iati(
        activity("XM-T-1", coded("UG", "31120") + defaults + paid(1, "Paid trust", "XM-PAID"), "Girls education"),
        activity("XM-T-2", coded("UG", "311") + paid(2, "Ministry of Health", "XM-MOH-1"), "Girls football"),
        activity("XM-T-3", coded("UG") + paid(4, "Ministry of Health", "XM-MOH-12"), "Education"),
        activity("XM-T-4", coded(sector="31120") + paid(8, "Wells Trust") + paid(16, "Wells trust")),
        activity("XM-T-5", coded("CI", "12220") + transaction(32.5) + transaction(1000, kind="")),
        activity("XM-T-6", '<recipient-region code="298"/>' + transaction(64) + false_currencies),
        activity("XM-T-7", transaction(128, day="", value_date=None)),
        activity("XM-T-PARENT", PLANS + transaction(5, kind=2, body='<receiver-org ref="xm-paid"/>')),
        activity("XM-T-CHILD", budget(10)),
        activity("XM-T-PLANS", budget(77) + related("XM-T-CHILD", 2)),
        activity("XM-IDLE-1", reporter='ref="XM-IDLE" type="21"'),
    )
    index_paths(*write(tmp_path_factory.mktemp("replies"), {"p/a": file, "p/broken": b"<iati-activities><"}))


def test_a_search_needs_every_word_in_the_api_and_the_explorer():
    assert totals(q="girls")["total"] == 3
    assert totals(q="girls education")["total"] == figure(visit(q="girls education")) == 1
    assert totals(q="girls OR education")["total"] == 7


@pytest.mark.parametrize(
    ("dimension", "value", "total"),
    [
        ("country", "uganda", 7),
        ("country", "UGA,Ivory Coast", 39.5),
        ("country", "Africa, regional", 64),
        ("country", "Malawi", 0),
        ("sector", "agricultural development", 25),
        ("sector", "Agriculture", 27),
        ("sector", "311", 27),
        ("sector", "Health", 32.5),
        ("sector", "11220", 0),
        ("sector_group", "agriculture", 27),
        ("sector_group", "Health", 32.5),
        ("type", "Outgoing commitment", 5),
        ("type", "02", 5),
        ("aid_type", "Project-type interventions", 1),
        ("aid_type", "c01", 1),
        ("finance_type", "standard grant", 1),
        ("reporting_org_type", "International NGO", 0),
        ("reporting_org", "xm-idle", 0),
        ("receiver_org", "paid trust", 1),
        ("receiver_org", "wells trust", 24),
        ("receiver_org", "XM-IDLE", 0),
        ("humanitarian", "Yes", 0),
        ("year", "2031", 0),
    ],
)
def test_a_filter_takes_a_code_or_a_name(dimension, value, total):
    assert totals(**{dimension: value})["total"] == total


@pytest.mark.parametrize(
    ("dimension", "value", "suggestion"),
    [
        ("country", "Ugnda", "UG (Uganda)"),
        ("country", "UG,QQ", "codes such as KE"),
        ("sector", "31121", "31120 (Agricultural development)"),
        ("sector", "Other", "several meanings"),
        ("sector_group", "Agricultre", "311 (Agriculture)"),
        ("sector_group", "31120", "mean 311 (Agriculture)"),
        ("receiver_org", "XM-MOH-1-2", "Did you mean"),
        ("sector_group", "555", "three digits"),
        ("type", "disbursment", "3 (Disbursement)"),
        ("aid_type", "C011", "C01"),
        ("finance_type", "grant", "110 (Standard grant)"),
        ("reporting_org_type", "Goverment", "10 (Government)"),
        ("reporting_org", "XM-IDEL", "XM-IDLE"),
        ("provider_org", "Test agenzy", "Test agency"),
        ("receiver_org", "Ministry of Health", "XM-MOH-1 (Ministry of Health) or XM-MOH-12"),
        ("humanitarian", "maybe", "true or false"),
        ("year", "202", "2020"),
        ("quarter", "2020-Q5", "2020-Q1"),
    ],
)
def test_a_value_without_one_meaning_is_refused_with_a_suggestion(client, dimension, value, suggestion):
    reply = client.get("/api/v2/totals", {dimension: value})
    assert reply.status_code == 400
    assert suggestion in reply.json()["error"]["msg"]


def test_a_sector_that_no_activity_has_in_another_vocabulary_is_refused():
    with pytest.raises(Refused, match="No activity has the sector"):
        totals(sector="nothing", sector_vocabulary="99")


def test_the_explorer_takes_names_too():
    page = visit(country="Uganda", sector="Agriculture")
    assert figure(page) == 3
    assert {("country", "UG"), ("sector", "311xx")} <= set(page.forms[0].form_values())
    assert "Did you mean UG (Uganda)" in text(visit(answered=400, country="Ugnda"))


@pytest.mark.parametrize(
    ("name", "hint"),
    [("contry", "mean country"), ("Year", "mean year"), ("reporting_org", "publisher"), ("net", "totals")],
)
def test_the_explorer_refuses_a_filter_that_it_would_pass_over(name, hint):
    assert hint in section(visit(answered=400, **{name: "1"}), "content")


def test_the_explorer_lists_the_activities_under_a_heading_of_sector_groups():
    page = visit(sector="Health")
    assert listed(page) == [("Wells", figure(page))] == [("Wells", 32.5)]


def test_the_bar_of_money_with_no_finer_sector_does_not_lead_to_its_whole_group():
    page = visit(country="UG")
    assert bars(page, "by-sector")["Agriculture (no finer sector given)"] == 2
    assert 2 not in bar_links(page, "by-sector").values()


@pytest.mark.parametrize(
    ("asked", "without_country", "without_sector"),
    [
        ({"year": "2020"}, 0, 0),
        ({"country": "UG", "year": "2020"}, 24, 0),
        ({"country": "MW", "year": "2020"}, 24, 0),
        ({"country": "UG,unspecified"}, 0, 0),
        ({"country": "UG", "sector_group": "311"}, 24, 4),
        ({"sector": "12220", "q": "education"}, 0, 4),
    ],
)
def test_unclassified_money_matches_but_for_the_code(asked, without_country, without_sector):
    reply = totals(**asked)
    assert reply["unclassified_by"] == {"country": without_country, "sector": without_sector}
    assert reply["unclassified"] == without_country + without_sector


def test_what_is_left_out():
    left_out = totals()["left_out"]
    assert (left_out["unread_datasets"], left_out["without_type"]) == (1, 1000)
    by_currency = {each["currency"]: each["values"] for each in left_out["unconverted"]}
    assert by_currency == {"GHC": 1, "KPW": 1, "unspecified": 3}
    assert totals(year="2020")["left_out"]["without_date"] == 128
    assert totals(type="budget")["left_out"]["without_type"] == 0


def test_the_explorer_says_that_nothing_was_left_out_only_if_that_is_so():
    nothing = "Nothing was estimated or left out"
    assert "Could not be read, in the whole index 1 dataset" in text(visit(q="girls"))
    broken = Dataset.objects.filter(name="broken")
    broken.update(status=Dataset.Status.INDEXED)
    try:
        assert nothing in text(visit(q="girls"))
        page = visit(country="UG", sector="311xx")
    finally:
        broken.update(status=Dataset.Status.REFUSED)
    assert nothing not in text(page)
    assert "has no sector 4.00 USD" in text(page)
    assert "Part of another US$28 may belong here" in section(page, "unclassified")


def test_the_command_says_it_too():
    call_command("totals", "country=Uganda&sector=Agriculture", stdout=(printed := io.StringIO()))
    for line in ("Total: 3.00 USD", "Filter: sector: 311xx (Agriculture)", "has no sector: 4.00 USD"):
        assert line in printed.getvalue()


def test_a_csv_says_its_question(client):
    reply = client.get("/api/v2/totals", {"country": "Uganda,CI", "year": "2020", "group_by": "country", "wt": "csv"})
    assert list(csv.reader(io.StringIO(reply.getvalue().decode("utf-8-sig")))) == [
        ["country", "country_name", "value", "currency", "measure", "basis"],
        ["CI", "Côte d'Ivoire", "32.5", "USD", "spending", "net"],
        ["UG", "Uganda", "7", "USD", "spending", "net"],
    ]
    assert "totals-spending-2020-UG-CI-by-country-USD-net.csv" in reply["Content-Disposition"]
    activities = client.get(link(visit(q="girls", measure="commitments"), "Download activities (CSV)"))
    assert "activities-commitments-girls-USD-net.csv" in activities["Content-Disposition"]


@pytest.fixture
def incomplete():
    with job() as running:
        operations.clear_core(running, "flow")
    yield
    with job() as running:
        operations.catch_up(running)


def test_a_csv_of_an_incomplete_index_is_refused(incomplete, client, tmp_path):
    for address in ("/api/v2/totals?wt=csv", "/download/activities?format=csv"):
        refusal = client.get(address)
        assert refusal.status_code == 400 and "incomplete" in refusal.text
    assert "Incomplete" in sheets(client.get("/api/v2/totals?wt=xlsx").getvalue())[1]
    with pytest.raises(CommandError, match="incomplete"):
        call_command("totals", "", tmp_path / "totals.csv")
    assert not (tmp_path / "totals.csv").exists()


def test_an_activity_shows_plans_that_totals_do_not_count():
    page = visit("/activity/XM-T-PARENT")
    assert "1 Jan 2020 to 31 Dec 2020 Original Indicative 18,000,000.00 USD" in section(page, "published-budgets")
    assert "1 Apr 2021 to – 250.00 GBP" in section(page, "planned-disbursements")
    assert "has no budgets" not in text(visit("/activity/XM-T-PLANS"))


def test_an_activity_shows_its_policy_markers_and_unpaid_implementers():
    page = visit("/activity/XM-T-PARENT")
    markers = section(page, "markers")
    assert "Principal objective: Gender Equality Significant objective: Youth (the publisher’s own marker)" in markers
    assert "Not targeted: Aid Targeting the Objectives of the Convention to Combat Desertification" in markers
    assert "implementer, with no payment published: Unpaid trust" in section(page, "recipients")
