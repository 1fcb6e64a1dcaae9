"""Real files against independent counts and Decimal arithmetic. The bench set, or with TEST_WHOLE_CORPUS=1 all."""

import csv
import io
import os
import re
from collections import Counter, defaultdict
from decimal import Decimal
from math import fsum

import pytest
from currency_converter import CurrencyConverter
from django.core.management import call_command
from lxml import etree

from benchmarks import _corpus
from direct_indexing.models import Problem
from direct_indexing.reading import values as reading
from harness import RATE_HISTORIES
from iaticloud.search import get_solr
from tests.direct_indexing.support import grouped, totals

ALL_TYPES = ",".join([*map(str, range(1, 14)), "unspecified"])


@pytest.fixture(scope="module")
def corpus(shared, here, reset, tmp_path_factory):
    reset()
    for path in RATE_HISTORIES:
        call_command("import_rates", path, stdout=io.StringIO())
    rows = [row for row in _corpus.listing() if os.environ.get("TEST_WHOLE_CORPUS") or row["in_bench"] == "yes"]
    folder = _corpus.unpack(tmp_path_factory.mktemp("corpus"), rows)
    summary = here.json("index", folder)
    refused = {f"{each['dataset']}.xml" for each in summary["refused"]}
    assert refused == {row["path"] for row in rows if row["well_formed"] != "yes" or "Workbook" in row["root"]}
    return folder, [row for row in rows if row["path"] not in refused], summary


def test_nothing_is_lost_but_what_the_problems_account_for(corpus):
    _, rows, summary = corpus
    refused = Counter()
    for action in Problem.objects.filter(kind="no identifier").values_list("action", flat=True):
        refused[action.split()[1]] += 1
        refused.update({core: int(count) for count, core in re.findall(r"(\d+) (\w+)s[,)]", action)})
    for core in ("activity", "transaction", "budget", "result", "organisation"):
        column = "activities" if core == "activity" else f"{core}s"
        assert summary["cores"][core] + refused[core] == sum(int(row[column]) for row in rows)


def dollars_per_unit(shared):
    """For each source, in order of preference, by currency and month."""

    def table(name):
        with (shared / "imf" / "rates" / name).open() as file:
            rows = [row for row in csv.DictReader(file) if not row["problem"]]
        column = next(name for name in rows[0] if "_per_" in name)
        return {(row["currency"], row["month"]): Decimal(row[column]) for row in rows}

    in_sdr = table("sdr_monthly_average_1994-2025.csv")
    in_sdr |= {("XDR", month): Decimal(1) for _, month in list(in_sdr)}
    ecb, days = CurrencyConverter(decimal=True), defaultdict(list)
    for currency, rates in ecb._rates.items():
        for day, rate in rates.items():
            if rate:
                days[currency, f"{day:%Y-%m}"].append(rate)
    per_euro = {key: sum(rates) / len(rates) for key, rates in days.items()}
    per_euro |= {("EUR", month): Decimal(1) for _, month in list(per_euro)}
    return [
        {key: rate / in_sdr["USD", key[1]] for key, rate in in_sdr.items() if ("USD", key[1]) in in_sdr},
        {key: 1 / rate for key, rate in table("month_end_per_usd_1940-2026.csv").items()},
        {key: per_euro["USD", key[1]] / rate for key, rate in per_euro.items()},
    ]


def published_transactions(path):
    """Amount, currency and month. Only the spelling of odd amounts and dates is left to the product's readers."""
    for activity in etree.fromstring(path.read_bytes().lstrip(), etree.XMLParser(remove_comments=True)).iter(
        "iati-activity"
    ):
        if not any((each.text or "").strip() for each in activity.findall("iati-identifier")):
            continue
        for transaction in activity.findall("transaction"):
            value, date = transaction.find("value"), transaction.find("transaction-date")
            if value is not None and (amount := reading.read_amount(value.text or "")[0]) is not None:
                days = [value.get("value-date"), *(() if date is None else [date.get("iso-date") or date.text])]
                month = next(filter(None, (reading.read_date(day or "")[0] for day in days)), "")[:7]
                currency = value.get("currency", "").strip() or activity.get("default-currency", "").strip()
                yield Decimal(repr(amount)), currency.upper(), month


def solr_sum(solr, core, field, *filters):
    return solr.select(core, {"q": "*:*", "rows": 0, "fq": filters, "json.facet": f'{{"sum": "sum({field})"}}'})[
        "facets"
    ]["sum"]


def test_the_dollar_total_matches_a_decimal_calculation(corpus, shared, solr_url):
    folder, rows, _ = corpus
    sources = dollars_per_unit(shared)
    newest = max(month for source in sources for _, month in source)
    total = Decimal(0)
    for row in rows:
        for amount, currency, month in published_transactions(folder / row["path"]):
            rate = 1 if currency == "USD" else None
            if month and rate is None:
                number = int(min(month, newest)[:4]) * 12 + int(min(month, newest)[5:]) - 1
                nearest = (number + step for step in sorted(range(-12, 13), key=lambda step: (abs(step), step)))
                keys = ((currency, f"{each // 12:04}-{each % 12 + 1:02}") for each in nearest)
                rate = next((source[key] for key in keys for source in sources if key in source), None)
            total += amount * (rate or 0)
    indexed = solr_sum(get_solr(), "transaction", "transaction_value_usd")
    print(f"Decimal {total:.2f}, Solr {indexed:.2f}")
    assert indexed == pytest.approx(float(total), rel=1e-9)


@pytest.mark.parametrize(("core", "date"), [("transaction", "transaction_date"), ("budget", "period_start")])
def test_nearly_every_value_is_converted(corpus, core, date):
    since = "[1994-01-01T00:00:00Z TO *]"
    dated = f"({core}_value_value_date:{since} ({core}_{date}_iso_date:{since} -{core}_value_value_date:*))"
    eligible = f"+{core}_value:* +{core}_value_currency:/[A-Z]{{3}}/ +{dated}"
    counts = [get_solr().count(core, query) for query in (f"{eligible} +{core}_value_usd:*", eligible)]
    reasons = {"q": f"-{core}_value_usd:*", "facet": "on", "facet.field": f"{core}_value_unconverted_reason"}
    print(core, counts, get_solr().select(core, reasons | {"rows": 0, "facet.mincount": 1})["facet_counts"])
    assert counts[0] / counts[1] >= 0.999


@pytest.mark.parametrize("group_by", ["country", "sector", "year", "country,sector,year"])
def test_totals_equal_the_transaction_cores_sum(corpus, group_by):
    counted = ("-duplicate:true", "-reporting_org_secondary_reporter:true")
    for types, condition in (("3,4", "transaction_transaction_type_code:(3 4)"), (ALL_TYPES, "*:*")):
        expected = solr_sum(get_solr(), "transaction", "transaction_value_usd", condition, *counted)
        assert fsum(grouped(group_by, type=types).values()) == pytest.approx(expected, rel=1e-9)
        assert totals(type=types)["total"] == pytest.approx(expected, rel=1e-9)
