"""Real files against independent counts and a second reader. The bench set, or with TEST_WHOLE_CORPUS=1 all."""

import io
import os
import re
from collections import Counter
from math import fsum
from urllib.parse import urlencode

import pytest
from django.core.management import call_command

from benchmarks import _corpus
from direct_indexing.models import Problem, Republisher
from direct_indexing.organisations import directory
from harness import RATE_HISTORIES
from iaticloud.search import get_solr
from tests.direct_indexing.support import grouped, totals
from tests.second_reader.activities import REPUBLISHERS
from tests.second_reader.flows import Reader
from tests.second_reader.questions import DIMENSIONS, QUESTIONS

ALL_TYPES = ",".join([*map(str, range(1, 14)), "unspecified"])


@pytest.fixture(scope="module")
def corpus(shared, here, reset, tmp_path_factory):
    reset()
    # Emptying the database takes the list that a new installation starts with.
    for reference in REPUBLISHERS:
        Republisher.objects.get_or_create(reference=reference)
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


@pytest.fixture(scope="module")
def second_reader(corpus, shared):
    return Reader(corpus[0], shared)


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: urlencode(question) or "default")
def test_a_second_reader_gets_the_same_total(second_reader, question):
    reply = totals(**question, net="false")
    assert reply["total"] == pytest.approx(second_reader.total(**question), rel=1e-9)
    assert reply["doubtful"] == pytest.approx(second_reader.total("doubtful", **question), rel=1e-9)


@pytest.mark.parametrize("dimension", DIMENSIONS)
@pytest.mark.parametrize("types", ["3,4", "budget"])
def test_a_second_reader_gets_the_same_rows(second_reader, dimension, types):
    def without_zeros(rows):
        return {code: value for code, value in rows.items() if abs(value) > 0.005}

    # The second reader knows nothing of identities, so it is told which keys are one organisation.
    joined = directory.current().joined if dimension.endswith("_org") else {}
    by_identity = Counter()
    for code, value in second_reader.grouped(dimension, type=types).items():
        by_identity[joined.get(code, code)] += value
    expected = without_zeros(by_identity)
    assert without_zeros(grouped(dimension, type=types, net="false")) == pytest.approx(expected, rel=1e-9, abs=0.01)


@pytest.mark.parametrize(("types", "received_as"), [("3,4", "1"), ("2", "11")])
def test_a_second_reader_finds_the_same_money_passed_on(second_reader, types, received_as):
    identity = directory.current().key_of
    expected = second_reader.passed_on(types=types.split(","), received_as=received_as, identity=identity)
    assert totals(type=types)["passed_on"] == pytest.approx(expected, rel=1e-9)


def test_a_second_reader_gets_the_same_shillings_in_each_fiscal_year(corpus, shared):
    expected = Reader(corpus[0], shared, "KES").spending_by_fiscal_year("KE", year_start=7)
    found = grouped("fiscal_year", country="KE", currency="local", net="false")
    assert len(expected) > 5
    assert {year: value for year, value in found.items() if value} == pytest.approx(expected, rel=1e-9)


def test_a_second_reader_leaves_out_the_same_republished_money(second_reader):
    expected = second_reader.total("secondary", secondary="true")
    assert totals(net="false")["left_out"]["secondary_reporters"] == pytest.approx(expected, rel=1e-9)


def solr_sum(solr, core, field, *filters):
    return solr.select(core, {"q": "*:*", "rows": 0, "fq": filters, "json.facet": f'{{"sum": "sum({field})"}}'})[
        "facets"
    ]["sum"]


def test_the_transaction_core_holds_the_second_readers_dollars(second_reader):
    expected = fsum(each.dollars or 0 for activity in second_reader.activities for each in activity.transactions)
    assert solr_sum(get_solr(), "transaction", "transaction_value_usd") == pytest.approx(expected, rel=1e-9)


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
    counted = ("-duplicate:true",)
    for types, condition in (("3,4", "transaction_transaction_type_code:(3 4)"), (ALL_TYPES, "*:*")):
        expected = solr_sum(get_solr(), "transaction", "transaction_value_usd", condition, *counted)
        reply = totals(type=types, secondary="true")
        assert reply["total"] + reply["passed_on"] == pytest.approx(expected, rel=1e-9)
        assert fsum(grouped(group_by, type=types, secondary="true").values()) == pytest.approx(reply["total"], rel=1e-9)
