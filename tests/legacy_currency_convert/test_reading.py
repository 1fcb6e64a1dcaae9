import csv
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iaticloud.errors import Refused
from iaticloud.text.decoding import decode
from legacy_currency_convert.reading import areas, cells, formats, names
from tests.legacy_currency_convert.replies import AVERAGES, MONTH_ENDS, RUNNING, page, report, sdmx_json

SDMX_HEADER = "DATAFLOW,COUNTRY,INDICATOR,TYPE_OF_TRANSFORMATION,FREQUENCY,TIME_PERIOD,OBS_VALUE,SCALE\n"
PAGE = page("2020-03", {"U.S. dollar": (0.7, 0.8), "Euro": (0.9, "NA")})


def values(content):
    rates = formats.read(content if isinstance(content, bytes) else content.encode()).rates
    return {f"{rate.source} {rate.currency} {rate.month}": rate.value for rate in rates}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "São Tomé – 5 €\r\n", "plain\n" * 2000 + "Müller"], ids=len)
def test_decode(encoding, text):
    assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_utf8_is_never_taken_for_something_else(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "saved",
    [
        AVERAGES,
        AVERAGES.encode("utf-16"),
        AVERAGES.replace("\n", "\r\n").encode("utf-8-sig"),
        AVERAGES.replace("\n", "\r"),
        AVERAGES.replace(",", ";").replace(".", ","),
        AVERAGES.replace(",", "\t").upper(),
        AVERAGES.replace(",", " , ").lower(),
        "Monthly rates,,,\n\n" + AVERAGES.replace("sdr_per_unit", "SDR per unit") + ",,,\n\n",
        *(AVERAGES.replace("2020-03", each) for each in ("2020-3", "2020-M03", "202003", "2020-03-01 00:00:00")),
        *(AVERAGES.replace("2020-03", each) for each in ("March 2020", "03/2020", "31.03.2020")),
        AVERAGES + "2020-03,USD,0.8,\n2020-04,USD,9,partial\n2020-05,USD,0,\n2020-06,USD,NaN,\n2999-01,USD,0.8,\n",
        json.dumps(
            [
                {"year": 2020, "month": 3.0, "currency_id": code, "value": value}
                for code, value in (("USD", "0.8000"), ("EUR", 0.88), ("KES", 8e-3), ("GBP", None))
            ]
        ),
    ],
)
def test_averages_however_they_are_saved(saved):
    assert values(saved) == {
        "imf-average USD 2020-03": 0.8,
        "imf-average EUR 2020-03": 0.88,
        "imf-average KES 2020-03": 0.008,
    }


@pytest.mark.parametrize(
    ("content", "source", "value"),
    [
        (MONTH_ENDS, "imf-month-end KES", 0.008),
        (sdmx_json({"KEN": {"2020-03": "125"}}), "imf-sdmx KES", 0.008),
        (sdmx_json({"KEN": {"2020-03": "0.008"}}, "XDR_XDC"), "imf-sdmx KES", 0.008),
        (sdmx_json({"USA": {"2020-03": "1.25"}}, "USD_XDR"), "imf-sdmx USD", 0.8),
        (sdmx_json({"KEN": {"2020-03": "100"}}, "XDC_USD"), "imf-average-usd KES", 0.01),
        (sdmx_json({"KEN": {"2020-03": "0.01"}}, "USD_XDC", "EOP_RT"), "imf-month-end KES", 0.01),
        (sdmx_json({"KEN": {"2020-03": "125"}}, kind="EOP_RT"), "imf-month-end-sdr KES", 0.008),
        (
            SDMX_HEADER + "ER,G163,XDR_XDC,PA_RT,M,2020-M03,0.81,0\nER,G163,XDC_XDR,PA_RT,M,2020-M03,1.25,0",
            "imf-sdmx EUR",
            0.8,
        ),
        (
            '<m:Data xmlns:m="urn:m"><Series COUNTRY="SEN" INDICATOR="XDC_XDR" TYPE_OF_TRANSFORMATION="PA_RT" '
            'FREQUENCY="M"><Obs TIME_PERIOD="2020-M03" OBS_VALUE="800"/></Series></m:Data>',
            "imf-sdmx XOF",
            0.00125,
        ),
        (PAGE, "imf-average USD", 0.75),
        (PAGE, "imf-average EUR", 0.9),
        (
            page("2020-03", {"Korean won": ("1,000.00", "2,000.00")}, title="Currency units per SDR"),
            "imf-average KRW",
            0.00075,
        ),
        (page("2020-03", {"Euro(1)": (1.1, 1.3)}, title="Representative rates"), "imf-average-usd EUR", 1.2),
        (page("2020-03", {"Thai baht": (30, 50)}, title="Representative rates"), "imf-average-usd THB", 0.025),
        (
            report("SDRs per currency unit", {"02-Mar-2020": {"USD": 0.7}, "03-Mar-2020": {"USD": "N/A"}}),
            "imf-average USD",
            0.7,
        ),
        (report("Currency units per SDR", {"02-Mar-2020": {"USD": 1.25}}), "imf-average USD", 0.8),
        (report("Representative rates", {"02-Mar-2020": {"GBP": 1.25}}), "imf-average-usd GBP", 1.25),
        (report("Representative rates", {"02-Mar-2020": {"CLP": 800}}), "imf-average-usd CLP", 0.00125),
    ],
)
def test_each_form_is_read_in_its_direction(content, source, value):
    assert values(content)[f"{source} 2020-03"] == pytest.approx(value)


def test_a_country_stands_for_its_currency_only_while_it_uses_it():
    figures = {"ZWE": {"2024-03": "22055", "2024-04": "16"}, "HRV": {"2023-01": "1.2"}, "MLI": {"2024-04": "800"}}
    assert values(sdmx_json(figures | {"KEN": {"2024-04": None}})) == {"imf-sdmx ZWG 2024-04": 0.0625}


@pytest.mark.parametrize(
    ("month", "days", "downloaded", "final"),
    [
        ("2020-02", (3, 28), False, True),
        ("2020-02", (3, 27), False, False),
        ("2020-02", (3, 27), True, True),
        ("2020-02", (3, 14), True, False),
        ("2020-02", (24, 28), False, False),
        (RUNNING, None, True, False),
    ],
)
def test_a_month_is_final_only_when_it_is_whole(month, days, downloaded, final):
    [rate] = formats.read(page(month, {"Euro": (0.8, 0.9)}, days), downloaded).rates
    assert rate.final is final


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (AVERAGES + "2020-03,USD,0.9,\n", "Line 5: USD has two different rates"),
        (AVERAGES + "2020-04,US\n", "Line 5"),
        (AVERAGES + "2020-04,USD,0,8,\n2020-05,USD,0,8,x\n", "Line 6"),
        (AVERAGES + "2020-04,dollar,0.8,\n", "not a currency code"),
        (AVERAGES + "01/04/2020,USD,0.8,\n", "several months"),
        (AVERAGES + "Apr-20,USD,0.8,\n", "several months"),
        (AVERAGES + "2020-04,USD,much,\n", "not a number"),
        ("month;currency;units_per_usd\n2020-03;KRW;1,435\n", "decimals or thousands"),
        ("month,currency,rate\n2020-03,KES,100\n", "sdr_per_unit or units_per_usd"),
        ("Date,Rate,Currency,Country code\n2020-03-31,100,KES,KE\n", "per dollar or per SDR"),
        (SDMX_HEADER + "ER,KEN,XDC_XDR,PA_RT,M,2020-M03,12", "cut off"),
        (SDMX_HEADER + "ER,KEN,XDC_XDR,PA_RT,M,2020-M03,125,0\nER,KEN,XDC_XDR,PA_RT,M,2020-M03,130,0", "two different"),
        (sdmx_json({"KEN": {"2020-03": "125"}})[:-20], "cut off"),
        (PAGE[: PAGE.index(b"\tNA")], "cut off"),
        (page("2020-03", {"Euro": (1, 1)}, (2, 13)).split(b"Notes")[0], "cut off"),
        (report("Rates", {"02-Mar-2020": {"USD": 0.7}}), "which way round"),
        ('[{"year": 2020}]', "Entry 1 needs"),
        ('{"error": "busy"}', "neither"),
        ("<!DOCTYPE html><p>Access denied", "web page"),
        ('<!DOCTYPE a [<!ENTITY b "1">]><a>&b;</a>', "entities"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(Refused, match=cause):
        values(content)


@given(st.data(), st.sampled_from([AVERAGES.encode(), PAGE, sdmx_json({"KEN": {"2020-03": "125"}})]))
def test_damage_gives_a_refusal_or_sound_rates(data, content):
    start = data.draw(st.integers(0, len(content)))
    damaged = content[:start] + data.draw(st.binary(max_size=3)) + content[start + data.draw(st.integers(0, 9)) :]
    with suppress(Refused):
        assert all(0 < value < 1e31 for value in values(damaged).values())


@given(st.floats(0, 1e12), st.sampled_from([".,", ",.", ", ", ".'"]))
def test_numbers_in_any_notation(number, marks):
    text = f"{number:,.4f}".translate(str.maketrans(".,", marks))
    assert cells.number_reader([text])(text) == float(f"{number:.4f}")


@given(st.dates(), st.sampled_from(["{0}", "{0}T10:00:00Z", "{0.year:04}/{0.month}/{0.day}"]))
def test_a_day_gives_its_month(day, form):
    assert cells.month(form.format(day)) == day.isoformat()[:7]


@pytest.mark.parametrize(
    ("sample", "rate", "value", "count"),
    [
        ("rms_mth_SDRCV_2026-03.tsv", "imf-average USD 2026-03", 0.73411832, 36),
        ("rms_mth_SDRCV_2026-03.tsv", "imf-average EUR 2026-03", 0.84850723, 36),
        ("rms_mth_REP_2026-03.tsv", "imf-average-usd SAR 2026-03", 1 / 3.75, 36),
        ("report_REP_2015-2021.xml", "imf-average-usd EUR 2015-01", 1.16, 228),
        ("sdmx21_csv_real_ER_2026-09-20.csv", "imf-average-usd ARS 1962-06", 1 / 1.35e-11, 4),
        ("sdmx3_json_CONSTRUCTED_ER.json", "imf-month-end KES 2026-06", 1 / 129.5, 11),
    ],
)
def test_real_replies(shared, sample, rate, value, count):
    found = values((shared / "imf/samples" / sample).read_bytes())
    assert (found[rate], len(found)) == (pytest.approx(value, rel=1e-8), count)


def test_the_real_five_day_page_is_an_open_month_in_sdr_per_unit(shared):
    reading = formats.read((shared / "imf/samples/rms_five_2023-01-30.tsv").read_bytes())
    [krona] = (rate for rate in reading.rates if rate.currency == "SEK")
    assert krona[3:] == (pytest.approx((0.071865 + 0.0724843 + 0.0725339 + 0.0726299) / 4), False, 4)
    assert not reading.skipped


def test_every_known_country_and_name_has_its_currency(shared):
    for row in csv.DictReader((shared / "imf/currency_to_imf_area.csv").read_text().splitlines()):
        assert areas.currency_of(row["imf_country_code"], f"{row['last_year_seen']}-12") == row["currency"]
    for row in csv.DictReader((shared / "imf/tsv_currency_names.csv").read_text().splitlines()):
        assert names.code_of(row["name"]) == row["currency"]
