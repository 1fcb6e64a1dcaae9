"""Totals as a finance ministry asks for them: in its currency and fiscal years, at constant prices, and ranked."""

import io
import json
from datetime import date
from math import fsum

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from direct_indexing.search import asking
from direct_indexing.totals import periods
from direct_indexing.totals.dimensions import GROUPS
from direct_indexing.totals.engine.solr_filters import having_rows, with_money
from direct_indexing.totals.parsing import parse
from iaticloud.errors import Refused
from legacy_currency_convert.models import CountryEdit, DeflatorSeries
from tests.direct_indexing.support import (
    activity,
    budget,
    grouped,
    iati,
    index_paths,
    money,
    totals,
    transaction,
    write,
)

# A dollar buys 100 shillings in 2019. In 2020 it buys 110 until June, and then 130. A euro is always 1.25 dollars.
SHILLINGS = {(2019, month): 100 for month in range(1, 13)} | {(2020, m): 110 + 20 * (m > 6) for m in range(1, 13)}
RATES = "month,currency,sdr_per_unit\n" + "".join(
    f"{year}-{month:02},USD,0.8\n{year}-{month:02},EUR,1\n{year}-{month:02},KES,{0.8 / shillings}\n"
    for (year, month), shillings in SHILLINGS.items()
)


def planned(value, start, end=None, kind=1, receiver="XM-R"):
    period = f'<period-start iso-date="{start}"/>' + (f'<period-end iso-date="{end}"/>' if end else "")
    parts = f'{period}{money(value, day="2020-03-01")}<receiver-org ref="{receiver}"/>'
    return f'<planned-disbursement type="{kind}">{parts}</planned-disbursement>'


def of(identifier, *parts, country="KE", status=2, finance="110", marker=None):
    body = f'<activity-status code="{status}"/><recipient-country code="{country}"/><default-flow-type code="10"/>'
    if finance:
        body += f'<default-finance-type code="{finance}"/>'
    if marker:
        body += f'<policy-marker code="07" significance="{marker}"/><policy-marker code="1" significance="0"/>'
    return activity(identifier, body + "".join(parts), title=f"Title of {identifier}")


ACTIVITIES = [
    of("XM-GRANT", transaction(1, day="2019-06-30"), transaction(2, day="2019-07-01"), budget(366), marker=2),
    of(
        "XM-LOAN",
        transaction(8, day="2020-06-30", currency="EUR"),
        transaction(16, day="2020-07-01", body='<flow-type code="20"/><finance-type code="510"/>'),
        finance="421",
        marker=1,
        status=3,
    ),
    of("XM-A,B", transaction(1100, day="2020-01-05", currency="KES"), finance=None, marker="0"),
    of("XM-OLD", transaction(64, day="2005-01-01"), transaction(7, day="2005-01-01", currency="KES"), country="UG"),
    of("XM-DEBT", transaction(128, day="2020-01-01", value_date="2019-01-01"), country="TZ", finance="610"),
    of(
        "XM-PLANS",
        planned(366, "2020-01-01", "2020-12-31"),
        planned(1000, "2020-07-01", "2020-12-31", kind=2),
        planned(50, "2020-07-01", "2020-12-31", receiver="XM-S"),
        planned(9, "2021-02-01"),
    ),
]


@pytest.fixture(scope="module", autouse=True)
def indexed(reset, tmp_path_factory):
    reset()
    folder = tmp_path_factory.mktemp("ministry")
    (folder / "rates.csv").write_text(RATES)
    call_command("import_rates", folder / "rates.csv", stdout=io.StringIO())
    DeflatorSeries.objects.create(first_year=2018, indexes=[80.0, 100.0, 125.0])
    index_paths(*write(folder, {"p/d": iati(*ACTIVITIES)}))


def test_each_value_is_converted_at_its_own_month_and_one_in_that_currency_stays():
    expected = {"XM-GRANT": 300, "XM-LOAN": 10 * 110 + 16 * 130, "XM-A,B": 1100, "XM-OLD": 7, "XM-DEBT": 12800}
    assert grouped("activity", currency="kes") == pytest.approx(expected)
    assert totals(currency="local", country="Kenya")["currency"] == "KES"


def test_what_has_no_rate_into_the_currency_is_left_out_and_said():
    reply = totals(currency="KES", country="UG")
    assert (reply["total"], reply["estimated"]) == (7, 0)
    assert reply["left_out"]["unconverted"] == [{"currency": "USD", "values": 1, "amount": 64}]
    assert totals(country="UG")["left_out"]["unconverted"] == [{"currency": "KES", "values": 1, "amount": 7}]


def test_fiscal_years_start_as_asked_or_as_the_country_s_do():
    from_july = {"2018/19": 1, "2019/20": 22, "2020/21": 16}
    assert grouped("fiscal_year", country="KE") == pytest.approx(from_july)
    assert totals(group_by="fiscal_year", country="KE")["year_start"] == 7
    assert grouped("fiscal_year", country="KE", year_start="1") == pytest.approx({"2019": 3, "2020": 36})
    assert grouped("fiscal_year", country="KE", year_start="4") == pytest.approx({"2019/20": 13, "2020/21": 26})
    assert grouped("fiscal_year", country="KE", year_start="10") == pytest.approx({"2018/19": 3, "2019/20": 36})
    assert grouped("fiscal_year", type="budget", country="KE") == pytest.approx({"2019/20": 182, "2020/21": 184})


def test_an_operator_s_start_shows_at_once():
    edit = CountryEdit.objects.create(code="KE", year_start=4)
    try:
        assert list(grouped("fiscal_year", country="KE")) == ["2019/20", "2020/21"]
    finally:
        edit.delete()


@pytest.mark.parametrize(
    ("filters", "total"),
    [
        ({"fiscal_year": "2019/20"}, 22),
        ({"fiscal_year": "FY2019/2020"}, 22),
        ({"fiscal_year": "2019-20"}, 22),
        ({"fiscal_year": "2018/19-2019/20"}, 23),
        ({"fiscal_year": "2018/19,2020/21"}, 17),
        ({"fiscal_year": "2019", "year_start": "1"}, 3),
        ({"marker": "7"}, 29),
        ({"marker": "7:2"}, 3),
        ({"marker": "7:significant"}, 26),
        ({"marker": "7:0"}, 10),
        ({"marker": "Gender equality"}, 0),
        ({"status": "Implementation"}, 13),
        ({"flow_type": "oof"}, 16),
        ({"finance_group": "Loan,grant"}, 13),
        ({"finance_group": "unspecified"}, 10),
        ({"finance_group": "other,equity"}, 16),
        ({"finance_group": "other", "country": "TZ"}, 128),
        ({"activity": "xm-grant, XM-LOAN"}, 29),
        ({"activity": "XM-A,B"}, 10),
        ({"funder": "XM-T", "year": "2019"}, 3),
    ],
)
def test_filters_and_the_activities_that_they_list(filters, total):
    filters = {"country": "KE", **filters}
    assert totals(**filters)["total"] == pytest.approx(total)
    for clause in (having_rows, with_money):
        found = asking.value_counts("activity", "id", [clause(parse(filters.items()))])
        listed = {each["iati_identifier"] for each in asking.activities(list(found), "iati_identifier")}
        assert listed == grouped("activity", **filters).keys()


def test_the_new_dimensions():
    assert grouped("finance_group") == pytest.approx(
        {"equity": 16, "grant": 67, "loan": 10, "other": 128, "unspecified": 10}
    )
    assert grouped("flow_type", country="KE") == pytest.approx({"10": 23, "20": 16})
    assert grouped("status", country="KE") == pytest.approx({"2": 13, "3": 26})
    [row] = totals(group_by="activity", country="TZ")["rows"]
    assert row == {"activity": "XM-DEBT", "activity_name": "Title of XM-DEBT", "value": 128}


@pytest.mark.parametrize("options", [{}, {"currency": "KES"}, {"currency": "KES", "prices": "2020", "limit": "1"}])
def test_the_rows_of_every_group_add_up(options):
    total = totals(**options)["total"]
    for name in GROUPS:
        assert fsum(grouped(name, **options).values()) == pytest.approx(total)


def test_constant_prices_follow_the_deflator_and_the_base_year_s_average_rate():
    assert grouped("year", country="KE", prices="2020") == pytest.approx({2019: 3 * 1.25, 2020: 36})
    assert grouped("year", country="KE", prices="2019") == pytest.approx({2019: 3, 2020: 36 / 1.25})
    reply = totals(country="KE", prices="2020", currency="KES")
    assert (reply["total"], reply["estimated"], reply["prices"]) == pytest.approx(((3 * 1.25 + 36) * 120, 0, 2020))


def test_years_beyond_the_series_count_as_estimated():
    old = totals(country="UG", prices="2019")
    assert old["total"] == old["estimated"] == pytest.approx(64 * 100 / 80)
    later = totals(country="TZ", prices="2023")
    assert later["total"] == later["estimated"] == 128


def test_a_planned_disbursement_is_spread_and_revised_for_its_own_receiver():
    assert grouped("quarter,receiver_org", type="planned") == pytest.approx(
        {
            ("2020-Q1", "XM-R"): 91,
            ("2020-Q2", "XM-R"): 91,
            ("2020-Q3", "XM-R"): 500,
            ("2020-Q4", "XM-R"): 500,
            ("2020-Q3", "XM-S"): 25,
            ("2020-Q4", "XM-S"): 25,
            ("2021-Q1", "XM-R"): 9,
        }
    )
    assert totals(type="planned")["left_out"]["without_type"] == totals()["left_out"]["without_type"] == 0


def test_a_ranking_has_the_rest_in_its_last_row():
    assert list(grouped("country", sort="-value")) == ["TZ", "UG", "KE"]
    assert list(grouped("country", sort="value")) == ["KE", "UG", "TZ"]
    assert list(grouped("year", sort="-year")) == [2020, 2019, 2005]
    assert list(grouped("country", limit="3")) == ["TZ", "UG", "KE"]
    assert totals(group_by="country", limit="1")["rows"] == [
        {"country": "TZ", "country_name": "Tanzania", "value": 128},
        {"country": "rest", "country_name": "The rest (2 rows)", "value": pytest.approx(103)},
    ]


@pytest.mark.parametrize(
    ("parameters", "first"),
    [("group_by=country", "TZ"), ("group_by=country,year", "KE"), ("group_by=country&sort=country", "KE")],
)
def test_the_command_ranks_by_amount_unless_it_groups_by_time(parameters, first):
    call_command("totals", parameters, "--json", stdout=(printed := io.StringIO()))
    assert json.loads(printed.getvalue())["rows"][0]["country"] == first


def test_a_file_says_its_prices_and_its_fiscal_year(client):
    reply = client.get("/api/v2/totals?country=TZ&group_by=fiscal_year&prices=2020&wt=csv")
    assert reply.getvalue().decode().splitlines()[1] == "2019/20,128,USD,spending,net,constant 2020,July"


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"currency": "ZZZ"}, "no rates for ZZZ"),
        ({"currency": "local"}, "needs a country"),
        ({"currency": "KES", "prices": "1990"}, "no rates in 1990"),
        ({"prices": "20"}, "a year such as 2020"),
        ({"year_start": "2"}, "1, 4, 7 or 10"),
        ({"fiscal_year": "2019/20"}, "year_start=4, 7 or 10"),
        ({"fiscal_year": "2019", "country": "KE"}, "2018/19 or 2019/20"),
        ({"fiscal_year": "2019/21", "year_start": "7"}, "as 2019/20 does"),
        ({"fiscal_year": "2020/21-2019/20", "year_start": "7"}, "the earlier one"),
        ({"marker": "77"}, "Gender Equality"),
        ({"marker": "7:9"}, "principal objective"),
        ({"group_by": "marker"}, "would not add up"),
        ({"finance_group": "gift"}, "grant, loan, equity or other"),
        ({"activity": "XM-NONE"}, "No activity has"),
        ({"sort": "-year"}, "a name in group_by"),
        ({"limit": "0"}, "a number of rows"),
    ],
)
def test_a_question_that_means_nothing_is_refused(parameters, cause):
    with pytest.raises(Refused, match=cause):
        totals(**parameters)


@given(st.dates(date(1950, 1, 1), date(2150, 1, 1)), st.sampled_from([1, 4, 7, 10]))
def test_every_day_is_within_its_own_fiscal_year_and_no_other(day, year_start):
    own_year = day.year - (day.month < year_start)
    for year in range(own_year - 1, own_year + 2):
        name = periods.fiscal_years(periods.fiscal_year_name(year, year_start))
        first, last = periods.quarters_of(name, year_start)
        assert (first <= f"{day.year}-Q{(day.month + 2) // 3}" <= last) == (year == own_year)
