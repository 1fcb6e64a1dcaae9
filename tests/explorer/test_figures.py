from math import fsum

import pytest
from hypothesis import given
from hypothesis import strategies as st

from direct_indexing.explorer.shared import charts
from direct_indexing.templatetags.explorer import exact, headline, measured, short, whole

VALUES = st.integers(-(10**12), 10**12).map(float)


@pytest.mark.parametrize(
    ("value", "in_chart", "in_headline"),
    [
        (0, "0", "US$0"),
        (-0.2, "0", "US$0"),
        (999.4, "999", "US$999"),
        (12_345, "12.3k", "US$12,345"),
        (999_600, "1.00m", "US$1.00 million"),
        (-45_678_000, "−45.7m", "−US$45.7 million"),
        (204_550_954_412, "205bn", "US$205 billion"),
        (1.5e15, "1,500tn", "US$1,500 trillion"),
    ],
)
def test_rounded_amounts(value, in_chart, in_headline):
    assert (short(value), headline(value, "USD")) == (in_chart, in_headline)


def test_no_value_is_not_zero():
    assert [whole(None), whole(0), exact(-1234.5), exact(-0.001)] == ["–", "0", "−1,234.50", "0.00"]


def test_only_plain_numbers_among_results_get_separators():
    given_values = ["12500.50", "2020", "00123", "1234 wells"]
    assert list(map(measured, given_values)) == ["12,500.50", "2020", "00123", "1234 wells"]


def check(bars, values):
    assert fsum(bar.value for bar in bars) == fsum(values.values())
    assert all(bar.start >= 0 and bar.start + bar.length <= 100.02 for bar in bars)


@given(st.dictionaries(st.integers(1, 9999) | st.integers(2000, 2030) | st.just("unspecified"), VALUES))
def test_years_add_up_and_fit(values):
    check(bars := charts.by_year(values), values)
    assert len(bars) <= charts.MOST_YEARS + 3


@given(st.dictionaries(st.text(max_size=2) | st.just("unspecified"), VALUES))
def test_rankings_add_up_and_fit(values):
    check(bars := charts.ranking(values, str), values)
    assert len(bars) <= charts.MOST_RANKED + 2


def test_stray_years_do_not_push_the_real_ones_out():
    bars = charts.by_year({1900: 5.0, 2018: 100.0, 2020: -100.0, 2199: 900.0}, str)
    assert [(bar.label, bar.value, bar.url, bar.start, bar.length) for bar in bars] == [
        ("2018", 100, "2018", 50, 50),
        ("2019", 0, "2019", 50, 0),
        ("2020", -100, "2020", 0, 50),
        ("Before 2018", 5, "1900-1900", 0, 0),
        ("After 2020", 900, "2199-2199", 0, 0),
    ]
