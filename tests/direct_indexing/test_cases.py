"""The shared cases, with the answers in their expected.md."""

import io

import pytest
from django.core.management import call_command

from tests.direct_indexing.support import grouped, identifiers, index_paths, one, problems, search, totals, values


@pytest.fixture(scope="module")
def cases(shared, reset):
    reset()
    call_command("import_rates", shared / "cases" / "rates.csv", stdout=io.StringIO())
    index_paths(shared / "cases")


pytestmark = pytest.mark.usefixtures("cases")


def of(name):
    return f"dataset_name:{name}"


def close(expected):
    return pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("usd-missing", 2450),
        ("no-value-date", 1300),
        ("transaction-row-alignment", 960),
        ("bom", 100),
        ("version-from-file", 100),
        ("empty-country-code", 100),
        ("parent-child", 400),
        ("duplicate-id-*", 140),
    ],
)
def test_totals(name, total):
    assert totals(q=of(name))["total"] == close(total)
    assert sum(filter(None, values("transaction", "transaction_value_usd", of(name)))) == close(total)


def test_currency():
    assert values("transaction", "transaction_value_usd", of("usd-missing")) == [close(1400), close(1000), None, 50]
    assert totals(q=of("usd-missing"))["unconverted"] == one("activity", of("usd-missing"))["unconverted_values"] == 1
    assert [kind for kind, _, _ in problems(dataset__name="no-value-date")] == ["no value-date"]
    assert one("organisation")["recipient-country-budget.value-usd"] == close([1100, 300])


def test_double_counting():
    assert len(search("budget", of("budget-revised"))) == 3
    assert grouped("year", type="budget", q=of("budget-revised")) == close({2020: 150, 2021: 200})
    assert one("activity", of("duplicate-id-*"))["title_narrative"] == ["Newer copy"]
    assert grouped("year", q=of("duplicate-id-*")) == {2020: 100, 2021: 40}
    assert (
        len(search("activity", of("duplicate-id-*"), duplicates="all"))
        == len(problems(kind="duplicate identifier"))
        == 2
    )
    parent = one("activity", "iati_identifier:XM-EX-8")
    assert [parent[f"{scope}_aggregation_budget_value"] for scope in ("activity", "child", "activity_plus_child")] == [
        1000,
        1000,
        2000,
    ]
    assert parent["child_aggregation_disbursement_value"] == 400
    assert grouped("country", type="budget", q=of("parent-child")) == close({"KE": 1000})


def test_splitting():
    q = of("country-region-sector")
    places = {"KE": 0.5, "UG": 0.3, "298": 0.2}
    expected = {
        (place, sector): value * share
        for place, share in places.items()
        for sector, value in (("12220", 600), ("11220", 400))
    }
    assert grouped("country,sector", q=q) == close(expected)
    assert grouped("sector", q=q, sector_vocabulary="99") == close({"A1": 1000})
    assert totals(q=q, sector_vocabulary="99", sector="A1", country="UG")["total"] == close(300)
    assert grouped("sector", q=of("transaction-sector")) == {"31110": 100, "12220": 200}
    assert len(search("activity", "any_sector_code:31110")) == 1
    assert values("transaction", "transaction_value", "any_sector_code:31110") == [100]
    quarters = {"2020-Q1": 6000, "2020-Q2": 9100, "2020-Q3": 9200, "2020-Q4": 9200, "2021-Q1": 3100}
    assert grouped("quarter", type="budget", q=of("budget-quarters")) == close(quarters)
    assert grouped("country", q=of("empty-country-code")) == {"unspecified": 100}


def test_bad_percentages():
    expected = [
        ("sector", {"12220": 500, "11220": 500}),
        ("sector", {"12220": 500, "11220": 500}),
        ("sector", {"12220": 375, "11220": 625}),
        ("sector", {"12220": 600, "11220": 400}),
        ("country", {"KE": 700, "UG": 300}),
        ("country", {"KE": 1000}),
        ("country", {"KE": 333.33, "298": 666.67}),
    ]
    for identifier, (dimension, shares) in zip(identifiers(of("bad-percentages")), expected, strict=True):
        assert grouped(dimension, q=f'iati_identifier:"{identifier}"') == close(shares)
        assert problems(activity=identifier, kind="percentages repaired")


def test_values_stay_paired():
    for core in ("activity", "transaction"):
        found = one(core, of("sector-vocab-alignment"))
        assert found["transaction_sector_vocabulary"] == ["1", "7", "99"]
        assert found["transaction_sector_code"] == ["15170", "5", "007"]
    names = ("transaction_ref", "transaction_value", "transaction_value_currency", "transaction_receiver_org_ref")
    assert [tuple(map(row.get, names)) for row in search("transaction", of("transaction-row-alignment"))] == [
        ("a", 100, "USD", None),
        (None, 200, "USD", "XM-EX-R2"),
        ("c", 300, "EUR", None),
        ("c", 300, "EUR", None),
    ]
    result = one("result", of("result-baselines"))
    baselines = list(
        zip(result["result_indicator_baseline_year"], result["result_indicator_baseline_value"], strict=True)
    )
    assert result["result_indicator_title_narrative"] == ["Wells", "Taps", "Pumps"]
    assert [None if at < 0 else baselines[at] for at in result["result.indicator.baseline-index"]] == [
        (2018, "5"),
        None,
        (2019, "0"),
    ]
    found = one("activity", of("narrative-lang"))
    assert found["title_narrative_lang"] == ["fr", "en", "es"]
    assert (found["title_narrative_first"], found["title_narrative_display"]) == ("Eau potable", "Drinking water")


def test_input_handling():
    found = one("activity", of("empty-country-code"))
    assert (found["recipient_country_narrative"], found.get("recipient_country_code")) == (["Somewhere"], None)
    assert problems(dataset__name="empty-country-code") == [("missing value", "recipient-country.code", "")]
    assert one("activity", of("bom"))["title_narrative"] == ["Santé"]
    assert identifiers("participating_org_ref:xm-ex-p1") == ["XM-EX-23", "XM-EX-23-B"]
    assert [len(identifiers(f"iati_identifier:{q}")) for q in ("xm-ex-23", "XM-EX-23*", "XM-EX-23-*")] == [1, 3, 1]
