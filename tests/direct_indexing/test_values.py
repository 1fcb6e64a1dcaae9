from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from direct_indexing.reading import values


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("16.10", 16.1, None),
        ("\n\t 42 \n", 42, None),
        ("-1e-10", -1e-10, None),
        ("1.500", 1.5, None),
        ("0", 0, None),
        ("", None, None),
        ("2,442.05", 2442.05, "number repaired"),
        ("1,234,567", 1234567, "number repaired"),
        ("12,34,567", 1234567, "number repaired"),
        ("1.234.567", 1234567, "number repaired"),
        ("1.234,56", 1234.56, "number repaired"),
        ("1\u00a0234,56", 1234.56, "number repaired"),
        ("1'234.5", 1234.5, "number repaired"),
        ("1,5", 1.5, "number repaired"),
        ("0,500", 0.5, "number repaired"),
        ("85740,00", 85740, "number repaired"),
        ("(250.50)", -250.5, "number repaired"),
        ("−7", -7, "number repaired"),
        ("1,500", None, "ambiguous number"),
        ("-999,000", None, "ambiguous number"),
        *((text, None, "bad number") for text in ("#REF!", "NaN", "inf", "1_000", "1e400", "1,2,3", "12 34", "$5")),
    ],
)
def test_amounts(text, expected, note):
    value, remark = values.read_amount(text)
    assert (value, remark and remark.kind) == (expected, note)


@given(st.integers(-(10**14), 10**14), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_an_amount_with_cents_reads_the_same_in_every_local_form(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert values.read_amount(written)[0] == cents / 100


@pytest.mark.parametrize(("text", "expected"), [("19%", 19), (" 12,5 % ", 12.5), ("33,333", 33.333), ("9; 9", None)])
def test_percentages(text, expected):
    value, note = values.read_percentage(text)
    assert value == expected
    assert note


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("2025-08-31+08:00", "2025-08-31", None),
        ("2012-01-01Z", "2012-01-01", None),
        ("2025-08-31T23:30:00-11:00", "2025-08-31", "date repaired"),
        ("31/12/2013", "2013-12-31", "date repaired"),
        ("12/31/2013", "2013-12-31", "date repaired"),
        ("04.04.2013", "2013-04-04", "date repaired"),
        ("2012-5-1", "2012-05-01", "date repaired"),
        ("20120501", "2012-05-01", "date repaired"),
        ("15-Jun-2012", "2012-06-15", "date repaired"),
        ("September 3, 2012", "2012-09-03", "date repaired"),
        ("0001-01-01", "0001-01-01", "implausible date"),
        ("03/04/2013", None, "ambiguous date"),
        ("2017-06-31", "2017-06-30", "bad date"),
        ("30/02/2012", "2012-02-29", "bad date"),
        ("2013-02-00", "2013-02-01", "bad date"),
        *((text, None, "bad date") for text in ("2017-13-01", "2014", "15-Jun-12", "--", "0000-01-01")),
    ],
)
def test_dates(text, expected, note):
    value, remark = values.read_date(text)
    assert (value and value[:10], remark and remark.kind) == (expected, note)


@given(st.dates(date(1900, 1, 1), date(2200, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d %B %Y"]))
def test_a_date_is_read_rightly_or_called_ambiguous(day, form):
    value, note = values.read_date(day.strftime(form))
    if form.endswith("/%Y") and day.month != day.day <= 12:
        assert (value, note.kind) == (None, "ambiguous date")
    else:
        assert value == f"{day}T00:00:00Z"


def test_moments_are_in_utc():
    assert values.read_moment("2020-01-01T01:30:00.1234567+02:00")[0] == "2019-12-31T23:30:00.123Z"
    assert values.read_moment("2020-01-01 10:00:00")[0] == "2020-01-01T10:00:00Z"
    assert values.read_moment("NoneT00:00:00+00:00")[0] is None


@given(st.text("0123456789,.-+/ :eETZ%()²٣") | st.text())
def test_nothing_is_dropped_without_a_note(text):
    for reader in (
        values.read_amount,
        values.read_percentage,
        values.read_integer,
        values.read_date,
        values.read_moment,
    ):
        value, note = reader(text)
        assert value is not None or note or not text.strip()
