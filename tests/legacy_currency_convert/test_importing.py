import json
import os
from datetime import date

import pytest
from currency_converter import CurrencyConverter
from django.conf import settings

from harness.site import Site
from iaticloud.errors import Refused
from legacy_currency_convert.converting import ecb
from legacy_currency_convert.converting.conversion import NoRate
from legacy_currency_convert.converting.rates import load_table, rates_version
from legacy_currency_convert.jobs.dumping import dump_rates
from legacy_currency_convert.jobs.importing import import_files
from legacy_currency_convert.jobs.storing import Changes
from legacy_currency_convert.jobs.updating import has_imf_rates
from legacy_currency_convert.models import Currency, MonthlyAverage
from tests.legacy_currency_convert.replies import AVERAGES, MONTH_ENDS, page, sdmx_json


def test_the_ecb_serves_until_a_month_is_imported(load):
    daily = CurrencyConverter(fallback_on_missing_rate=False)
    weekdays = [day for day in (date(2020, 3, number) for number in range(1, 32)) if day.weekday() < 5]
    mean = sum(daily.convert(1, "EUR", "USD", day) for day in weekdays) / len(weekdays)
    assert not has_imf_rates()
    assert load_table().quote("EUR", "USD", "2020-03") == (pytest.approx(mean), "ecb", "2020-03", False)
    load(AVERAGES)
    assert has_imf_rates()
    assert load_table().quote("EUR", "USD", "2020-03") == (pytest.approx(1.1), "imf-average", "2020-03", False)
    assert load_table().quote("EUR", "USD", "2020-04")[1:] == ("ecb", "2020-04", False)
    assert Currency.objects.get(code="KES").name == "Kenyan Shilling"


def test_a_damaged_ecb_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "CACHE", tmp_path)
    means = ecb.monthly_means.__wrapped__()
    [cached] = tmp_path.iterdir()
    cached.write_text('{"USD"')
    assert ecb.monthly_means.__wrapped__() == means == json.loads(cached.read_text())


def test_only_a_real_change_is_announced_and_moves_the_version(load, announced, monkeypatch):
    versions = [rates_version()]
    for texts, changes in (
        ((AVERAGES, MONTH_ENDS), Changes(added=6)),
        ((AVERAGES,), Changes(unchanged=3)),
        ((AVERAGES.replace("0.88", "0.96"),), Changes(revised=1, unchanged=2)),
    ):
        assert vars(load(*texts)) == vars(changes)
        versions.append(rates_version())
    assert announced == [False, False]
    assert versions[1] == versions[2] and len(set(versions)) == 3
    assert load_table().quote("EUR", "USD", "2020-03").rate == pytest.approx(1.2)
    monkeypatch.setattr(ecb, "stamp", lambda: "another")
    assert rates_version() not in versions


def test_one_bad_file_keeps_every_file_out(load, announced):
    with pytest.raises(Refused, match="rates1: It holds no monthly rates"):
        load(AVERAGES, sdmx_json({}))
    assert not has_imf_rates() and not announced


def test_fewer_days_never_replace_more(load):
    def stored_after(days):
        load(page("2020-03", {"Euro": [len(days) / 10] * len(days)}, days))
        return MonthlyAverage.objects.values_list("value", "final").get()

    assert stored_after((2, 3)) == (0.2, False)
    assert stored_after((2,)) == (0.2, False)
    assert stored_after((2, 3, 4, 5)) == (0.4, False)
    assert stored_after((2, 31)) == (0.2, True)
    assert stored_after((2, 3, 4, 5)) == (0.2, True)


def test_the_dump_has_the_preferred_average_and_imports_again(load):
    load(AVERAGES, MONTH_ENDS, sdmx_json({"KEN": {"2020-03": "100", "2020-04": "1e13"}}))
    written = dump_rates()
    content = (settings.MEDIA_ROOT / "currency_monthlyaverage.json").read_bytes()
    assert written["rates"] == 4
    assert json.loads(content)[1::2] == [
        {"year": 2020, "month": 3, "currency_id": "KES", "value": 0.008},
        {"year": 2020, "month": 4, "currency_id": "KES", "value": 1e-13},
    ]
    assert vars(load(content)) == vars(Changes(added=1, unchanged=3))


def test_a_failed_dump_leaves_the_old_file(load, tmp_path, monkeypatch):
    load(AVERAGES)
    path = tmp_path / "out" / "dump.json"
    dump_rates(path)
    before = path.read_bytes()
    load(AVERAGES.replace("0.88", "0.9"))

    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        dump_rates(path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [before]


def test_the_real_histories(shared, announced):
    changes, skipped = import_files(sorted((shared / "imf/rates").glob("[sm]*.csv")))
    assert (changes.added, skipped) == (17_445 + 116_648, {"marked as a problem": 74 + 2113})
    table = load_table()
    assert table.quote("EUR", "USD", "2020-03")[:2] == (0.8061999091 / 0.7288588182, "imf-average")
    assert table.quote("EUR", "USD", "2025-04")[:2] == (1 / 0.8792754770069463, "imf-month-end")
    assert table.quote("KES", "GBP", "2031-01")[2:] == ("2026-06", True)
    assert table.quote("SOS", "USD", "2024-01") == NoRate("Rates from SOS to USD end in 2018-06.")


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_the_commands_work_without_solr(database, tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    site = Site(tmp_path / "home", SOLR_URL="", DATABASE_URL=url)
    (tmp_path / "rates.csv").write_text(AVERAGES + "2020-04,USD,9,partial\n")
    assert site.run("import_rates", tmp_path / "rates.csv").stdout == (
        "Rates: 3 added, 0 revised, 0 unchanged.\nSkipped 1 (marked as a problem).\n"
    )
    assert site.run("convert", "-2500", "kes", "USD", "2020-05-01").stdout.splitlines() == [
        "-2500 KES = -25.00 USD",
        "rate    0.01 USD per KES",
        "source  imf-average",
        "month   2020-03 (estimated)",
    ]
    refused = site.run("convert", "1", "KPW", "USD", "2020-03", check=False)
    assert (refused.returncode, refused.stdout) == (1, "") and "no rates for KPW" in refused.stderr
    site.run("dump_rates", tmp_path / "dump.json")
    assert site.json("import_rates", tmp_path / "dump.json")["unchanged"] == 3
    assert not (site.home / "solr").exists()
