from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import combinations
from math import fsum

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from direct_indexing.money import graphs, shares
from iaticloud.errors import Refused
from tests.direct_indexing.support import (
    activity,
    budget,
    grouped,
    iati,
    one,
    problems,
    related,
    search,
    totals,
    transaction,
    values,
)

pytestmark = pytest.mark.usefixtures("rates")


def test_each_row_has_its_own_value_rate_source_and_month(index):
    body = (
        transaction(100, currency="EUR", day="2020-04-02", value_date="2020-03-31")
        + transaction(100, currency="EUR", day="2020-04-02", value_date=None)
        + transaction(1000, currency="KES", day="2020-09-01")
        + transaction(700, currency="KPW")
        + transaction(0, currency="JPY")
    )
    index({"p/d": iati(activity("A", body))})
    by_value_date, by_date, estimated, without, zero = search("transaction")
    assert (by_value_date["transaction_value_usd"], by_value_date["transaction_value_gbp"]) == (125, 100)
    assert by_value_date["transaction_usd_conversion_rate"] == 1.25
    assert by_value_date["transaction.value-usd.conversion-month"] == "2020-03"
    assert "IMF" in by_value_date["transaction.value-usd.conversion-source"].upper()
    assert by_date["transaction_value_usd"] == pytest.approx(150)
    assert (estimated["transaction_value_usd"], estimated["transaction.value.estimated"]) == (pytest.approx(10), True)
    assert "transaction_value_usd" not in without
    assert "KPW" in without["transaction.value.unconverted-reason"]
    assert zero["transaction_value_usd"] == 0
    assert [kind for kind, _, _ in problems()] == ["no value-date", "not converted"]
    document = one("activity")
    assert document["transaction_value_usd"][3] is document["transaction_usd_conversion_rate"][3] is None
    assert document["unconverted_values"] == 1
    reply = totals()
    assert (reply["total"], reply["estimated"], reply["unconverted"]) == (pytest.approx(285), pytest.approx(10), 1)
    assert reply["left_out"]["unconverted"] == [{"currency": "KPW", "values": 1, "amount": 700}]


def test_sums_never_mix_currencies_or_count_a_replaced_budget(index):
    body = (
        transaction(100)
        + transaction(10_000, currency="JPY")
        + transaction(9, kind=2, currency="KPW")
        + transaction(1, kind="")
        + budget(100)
        + budget(150, kind=2)
        + budget(200, "2021-01-01", "2021-12-31")
    )
    index({"p/d": iati(activity("A", body, **{"default-currency": "EUR"}))})
    found = one("activity")
    assert found["activity-aggregation.disbursement.value"] == pytest.approx(180)
    assert found["activity_aggregation_disbursement_currency"] == "EUR"
    assert found["activity_aggregation_disbursement_value_usd"] == pytest.approx(225)
    assert found["transaction_value_gbp_sum"] == pytest.approx(181)
    assert not [name for name in found if "commitment" in name]
    assert found["activity_aggregation_budget_value"] == found["budget_value_gbp_sum"] == 350
    assert values("budget", "budget.replaced") == [True, False, False]
    assert grouped("year", type="budget", currency="gbp") == {2020: 150, 2021: 200}


def test_organisation_amounts_are_converted(index):
    line = '<budget-line><value currency="JPY">1000</value></budget-line>'
    body = f'<total-budget><period-start iso-date="2020-03-01"/><value value-date="2020-04-01">10</value>{line}</total-budget>'
    record = f'<iati-organisation default-currency="EUR"><organisation-identifier>O</organisation-identifier>{body}</iati-organisation>'
    index({"p/o": f'<iati-organisations version="2.03">{record}</iati-organisations>'.encode()})
    found = one("organisation")
    assert found["total-budget.value-usd"] == pytest.approx([15])
    assert found["total-budget.budget-line.value-usd"] == pytest.approx([10])


def parent_sums():
    found = one("activity", "iati_identifier:P")
    return found.get("child_aggregation_budget_value"), found["activity_plus_child_aggregation_budget_value"]


@pytest.mark.parametrize("parent_first", [True, False])
def test_a_parent_follows_its_children_across_files(index, parent_first):
    files = {
        "p/parent": iati(
            activity("P", budget(1000) + related("named-by-parent", 2) + related("both", 2) + related("P", 2))
        ),
        "p/first": iati(activity("Named-By-Parent", budget(80, currency="EUR"))),
        "p/second": iati(activity("both", budget(20) + related("P", 1)), activity("C", budget(3) + related("p", 1))),
    }
    for name in files if parent_first else reversed(files):
        index({name: files[name]})
    assert parent_sums() == (123, 1123)
    assert sorted(one("activity", "iati_identifier:P")["related_budget_value"]) == [3, 20, 100]
    assert totals(type="budget")["total"] == 123
    index({"p/second": iati(activity("both", budget(40)), activity("C", budget(3)))})
    assert parent_sums() == (140, 1140)
    index({"p/first": iati(), "p/second": iati()})
    assert (parent_sums(), totals(type="budget")["total"]) == ((None, 1000), 1000)


def test_a_parents_budget_gives_way_only_for_the_days_that_descendants_cover(index):
    parent = activity("P", budget(366) + related("C", 2))
    index({"p/d": iati(parent, activity("C", related("G", 2)), activity("G", budget(5, "2020-01-01", "2020-01-31")))})
    assert totals(type="budget")["total"] == 366 - 31 + 5
    index({"p/d": iati(parent, activity("C", related("G", 2)), activity("G"))})
    assert totals(type="budget")["total"] == 366


def test_a_cycle_loses_no_budget(index):
    index({"p/d": iati(activity("P", budget(10) + related("Q", 1)), activity("Q", budget(1) + related("P", 1)))})
    assert (parent_sums(), totals(type="budget")["total"]) == ((1, 11), 11)


def test_a_link_that_closes_a_long_chain_gives_every_budget_back(index):
    chain = [activity(number, budget(1) + related(number + 1, 2)) for number in range(30)]
    index({"p/chain": iati(*chain), "p/end": iati(activity(30, budget(1)))})
    assert totals(type="budget")["total"] == pytest.approx(1)
    index({"p/end": iati(activity(30, budget(1) + related(0, 2)))})
    assert totals(type="budget")["total"] == pytest.approx(31)
    index({"p/end": iati(activity(30, budget(2)))})
    assert totals(type="budget")["total"] == pytest.approx(2)


def test_new_rates_convert_only_the_affected_activities_again(index, here, rates):
    euros = activity("EUR", transaction(100, currency="EUR") + related("P", 1))
    index({"p/d": iati(euros, activity("P"), activity("JPY", transaction(100, currency="JPY")))})
    rates.write_text("month,currency,sdr_per_unit,problem\n2020-03,EUR,0.9,\n")
    assert "Converted 2 activities" in here.run("import_rates", rates).stderr
    assert totals()["total"] == 113.5
    assert one("activity", "iati_identifier:P")["child_aggregation_disbursement_value_usd"] == 112.5


def test_a_transactions_own_codes_win(index):
    own = '<recipient-region code="298"/><sector code="11220"/><sector code="31110"/><aid-type code="B01"/>'
    codes = '<recipient-country code="KE"/><sector code="12220"/><default-aid-type code="C01"/>'
    body = (
        codes + transaction(100) + transaction(10, body=own).replace("<transaction>", '<transaction humanitarian="0">')
    )
    index({"p/d": iati(activity("A", body, humanitarian=1))})
    assert grouped("country,sector_group,aid_type,humanitarian") == {
        ("298", "112", "B01", False): 5,
        ("298", "311", "B01", False): 5,
        ("KE", "122", "C01", True): 100,
    }
    assert totals(country="ke,ug", year="2019-2020", quarter="Q1", sector_group="122", q="wells")["total"] == 100
    assert totals(finance_type="unspecified", humanitarian="0", reporting_org="xm-t")["total"] == 10
    assert totals(q="roads")["rows"] == []


def test_budgets_follow_commitments_and_absurd_periods_stay_one_row(index):
    committed = [
        transaction(value, 2, body=f'<recipient-country code="{code}"/>') for value, code in ((3, "KE"), (1, "UG"))
    ]
    index({"p/d": iati(activity("A", "".join(committed) + budget(100, "0001-01-01", "9999-12-31")))})
    assert grouped("country,year", type="budget") == {("KE", "unspecified"): 75, ("UG", "unspecified"): 25}
    assert len(search("flow", "type:budget")) == 2


def test_untraced_money_stays_and_what_is_left_out(index):
    passing_on = activity("NGO", transaction(60, 1) + transaction(50, 4) + transaction(30) + transaction("?"))
    secondary = activity("S", transaction(7), reporter='ref="XM-S" secondary-reporter="1"')
    index({"p/d": iati(activity("DONOR", transaction(60)), passing_on, secondary), "p/e": iati(passing_on)})
    gross = totals(net="false")
    assert (gross["total"], gross["basis"]) == (140, "gross")
    left_out = {name: found for name, found in gross["left_out"].items() if found}
    assert left_out == {"without_amount": 1, "duplicates": 80, "secondary_reporters": 7}
    assert (totals(net="true")["total"], totals(secondary="true")["total"]) == (140, 147)


@pytest.mark.parametrize(
    "asked", [{"contry": "KE"}, {"group_by": "place"}, {"type": "99"}, {"currency": "XXX"}, {"year": "x"}]
)
def test_a_mistaken_question_is_refused(asked):
    with pytest.raises(Refused):
        totals(**asked)


PERCENTAGES = st.sampled_from(["", *(f' percentage="{each}"' for each in (0, 12.5, 33.3, 50, 100, 250, -5))])


def coded(tag, codes):
    element = st.builds(
        lambda code, percentage: f'<{tag} code="{code}"{percentage}/>', st.sampled_from(codes), PERCENTAGES
    )
    return st.lists(element, max_size=3).map("".join)


PLACES = st.builds(str.__add__, coded("recipient-country", ["KE", "UG", ""]), coded("recipient-region", ["298", "998"]))
SECTORS = coded("sector", ["11220", "12220", ""])
AMOUNTS = st.decimals(-1000, 10**9, places=2)
DAYS = st.dates(date(2015, 1, 1), date(2025, 1, 1))
TRANSACTIONS = st.lists(
    st.tuples(AMOUNTS, DAYS, st.sampled_from(["", '<sector code="1"/><sector code="2"/>'])), max_size=4
)
ACTIVITIES = st.tuples(PLACES, SECTORS, TRANSACTIONS, st.lists(st.tuples(AMOUNTS, DAYS, DAYS), max_size=2))


@settings(max_examples=8, suppress_health_check=list(HealthCheck))
@given(st.lists(ACTIVITIES, min_size=15, max_size=15))
def test_split_rows_always_add_back(index, generated):
    bodies = [
        places
        + sectors
        + "".join(transaction(value, day=day, body=own) for value, day, own in transactions)
        + "".join(budget(*each) for each in budgets)
        for places, sectors, transactions, budgets in generated
    ]
    index({"p/d": iati(*(activity(number, body) for number, body in enumerate(bodies)))})
    for kind, column in (("3", 2), ("budget", 3)):
        expected = float(sum((each[0] for parts in generated for each in parts[column]), Decimal(0)))
        for group_by in ("country", "sector", "year", "country,sector,quarter", "year,type,aid_type,sector"):
            assert fsum(grouped(group_by, type=kind).values()) == pytest.approx(expected, rel=1e-9, abs=1e-5)


def test_shares_of_a_period_are_its_days():
    period = (date(2019, 12, 31).toordinal(), date(2020, 4, 1).toordinal())
    assert shares.quarter_shares(period) == [(2019, 4, 1 / 93), (2020, 1, 91 / 93), (2020, 2, 1 / 93)]


PERIODS = st.lists(st.integers(737_000, 737_500), min_size=2, max_size=2).map(lambda ends: tuple(sorted(ends)))


@given(PERIODS, st.lists(PERIODS, max_size=5))
def test_covered_days_get_no_share(period, covered):
    days = range(period[0], period[1] + 1)
    left = [date.fromordinal(day) for day in days if not any(first <= day <= last for first, last in covered)]
    counted = Counter((day.year, (day.month - 1) // 3 + 1) for day in left)
    expected = [(year, quarter, count / len(days)) for (year, quarter), count in counted.items()]
    assert shares.quarter_shares(period, shares.merged(covered)) == expected


NODES = st.sampled_from("ABCDEFG")


@given(st.dictionaries(NODES, st.sets(NODES, max_size=3)))
def test_nodes_share_a_cycle_if_each_leads_to_the_other(graph):
    labels = graphs.cycles(graph)
    below = {node: graphs.reachable(graph, node, 7) for node in labels}
    assert labels.keys() == set(graph).union(*graph.values())
    for first, second in combinations(labels, 2):
        assert (labels[first] == labels[second]) == (first in below[second] and second in below[first])
