import pytest
from hypothesis import given
from hypothesis import strategies as st

from legacy_currency_convert import months
from legacy_currency_convert.converting.conversion import NoRate, Quote, RateTable


def table(*rows, newest_ecb="2021-01"):
    """Rows of source, currency, month, value and, for an open month, False."""
    series = {}
    for source, currency, month, value, *final in rows:
        series.setdefault(currency, {}).setdefault(source, {})[month] = value, not final
    newest = max((row[2] for row in rows if row[0] != "ecb"), default="")
    return RateTable(lambda currency: series.get(currency, {}), newest, newest_ecb)


def average(month, currency="KES", value=0.01):
    return [("imf-average", currency, month, value), ("imf-average", "USD", month, 0.5)]


def test_the_rate_is_target_units_per_source_unit():
    rates = table(*average("2020-03"))
    assert rates.quote("KES", "USD", "2020-03") == Quote(0.02, "imf-average", "2020-03", False)
    assert rates.quote("USD", "KES", "2020-03").rate == 50
    assert rates.quote("XDR", "USD", "2020-03").rate == 2
    assert rates.quote("KES", "XDR", "2020-03").rate == 0.01


def test_sources_are_preferred_in_order_and_any_of_them_to_an_estimate():
    rows = [
        average("2020-03"),
        [("imf-sdmx", "KES", "2020-03", 0.03), ("imf-sdmx", "USD", "2020-03", 0.5)],
        [("imf-month-end", "KES", "2020-03", 0.04)],
        [("ecb", "KES", "2020-03", 0.05), ("ecb", "USD", "2020-03", 1)],
        average("2020-04"),
    ]
    quotes = [
        table(*(row for group in rows[skip:] for row in group)).quote("KES", "USD", "2020-03") for skip in range(5)
    ]
    assert [quote.source for quote in quotes] == ["imf-average", "imf-sdmx", "imf-month-end", "ecb", "imf-average"]
    assert [quote.estimated for quote in quotes] == [False] * 4 + [True]


def test_an_open_average_gives_way_to_a_final_one_but_not_to_a_month_end():
    unfinished = ("imf-average", "USD", "2020-03", 0.5, False)
    assert table(unfinished, ("imf-sdmx", "USD", "2020-03", 0.8)).quote("USD", "XDR", "2020-03").rate == 0.8
    assert table(unfinished, ("imf-month-end", "XDR", "2020-03", 1.25)).quote("USD", "XDR", "2020-03").rate == 0.5


def test_the_legs_share_their_source_and_month():
    apart = table(("imf-average", "USD", "2020-03", 0.5), ("imf-sdmx", "KES", "2020-03", 0.01))
    assert apart.quote("KES", "USD", "2020-03") == NoRate("No source has both KES and USD.")
    staggered = table(("imf-average", "USD", "2020-03", 0.5), ("imf-average", "KES", "2020-04", 0.01))
    assert isinstance(staggered.quote("KES", "USD", "2020-03"), NoRate)


@pytest.mark.parametrize(
    ("asked", "used"),
    [
        ("2009-03", "2010-03"),
        ("2009-02", "Rates from KES to USD begin in 2010-03."),
        ("0001-01", "Rates from KES to USD begin in 2010-03."),
        ("2010-05", "2010-03"),
        ("2010-06", "2010-07"),
        ("2011-07", "2010-07"),
        ("2011-08", "There is no rate from KES to USD within 12 months of 2011-08."),
        ("2030-01", "2020-03"),
        ("9999-12", "2020-03"),
    ],
)
def test_estimates(asked, used):
    quote = table(*average("2010-03"), *average("2010-07"), *average("2020-03")).quote("KES", "USD", asked)
    assert quote in (NoRate(used), Quote(0.02, "imf-average", used, True))


def test_a_series_that_ended_gives_no_rate_for_later_years():
    rates = table(*average("2021-03", "GBP"), *average("2020-03"), *average("2020-02", "SOS"))
    assert rates.quote("KES", "USD", "2025-01").month == "2020-03"
    assert rates.quote("SOS", "USD", "2021-02").month == "2020-02"
    assert rates.quote("SOS", "USD", "2025-01") == NoRate("Rates from SOS to USD end in 2020-02.")


def test_old_history_alone_is_not_current():
    assert isinstance(table(*average("1962-08")).quote("KES", "USD", "2020-01"), NoRate)


def test_the_ecb_history_stops_being_current_when_the_imf_is_far_ahead():
    rows = [("ecb", "BGN", "2021-01", 0.5), ("ecb", "USD", "2021-01", 1)]
    assert table(*rows).quote("BGN", "USD", "2030-01").source == "ecb"
    assert isinstance(table(*rows, *average("2023-01")).quote("BGN", "USD", "2030-01"), NoRate)


@given(
    st.sampled_from(["KES", "USD", "KPW"]) | st.text(), st.sampled_from(["2020-03", "2020-13", "0000-01"]) | st.text()
)
def test_junk_is_harmless(currency, month):
    rates = table(*average("2020-03"))
    assert rates.quote(currency, currency, month)[::3] == (1.0, False)
    convertible = currency == "USD" or (currency in ("KES", "XDR") and month == "2020-03")
    assert isinstance(rates.quote(currency, "USD", month), Quote if convertible else NoRate)


@given(st.dictionaries(st.integers(0, 80), st.floats(1e-13, 1e13), min_size=1), st.integers(-20, 100))
def test_the_nearest_month_is_used_and_the_way_back_undoes_it(values, asked):
    rates = table(*(row for at, value in values.items() for row in average(months.shifted("2015-01", at), value=value)))
    month = months.shifted("2015-01", asked)
    there, back = rates.quote("KES", "USD", month), rates.quote("USD", "KES", month)
    nearest = min(values, key=lambda at: (abs(at - asked), at))
    if abs(nearest - asked) <= 12 or asked > max(values):
        assert there == (values[nearest] * 2, "imf-average", months.shifted("2015-01", nearest), nearest != asked)
        assert there.rate * back.rate == pytest.approx(1, rel=1e-14)
    else:
        assert isinstance(there, NoRate) and isinstance(back, NoRate)
