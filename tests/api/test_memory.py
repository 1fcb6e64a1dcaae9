"""What aggregates may take of Solr's memory and time, and what downloads leave behind in the web process."""

import gc
import json
import subprocess
import sys
import threading
import weakref
from contextlib import ExitStack
from itertools import islice

import psutil
import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from direct_indexing.totals.engine import tables
from harness.aggregates import Aggregates
from harness.servers import wait_for
from iaticloud import registry
from iaticloud.api.components import sizes
from iaticloud.api.components.footprint import Census, Estimate
from iaticloud.api.protocol import limits, process_memory
from iaticloud.api.results import fetching, solr_memory
from iaticloud.exports import cells
from solr.client import SolrSilent
from tests.api.sample import A1

TOP_TEN = "rows=0&json.facet={a:{type:terms,field:%s,limit:10,sort:'u desc',facet:{u:'%s'}}}"
ACTIVITIES, ROWS = 40_000, 2_000_000
MANY_STATISTICS = "".join(f"&stats.field={{!tag=b key=s{number}}}value" for number in range(100))
MANY_SUMS = ",".join(f"s{number}:'sum(value)'" for number in range(100))
OVERLAPPING = ",".join(f"{{from:-{number}}}" for number in range(5000))
HOLD_ALL = """
import sys, django
django.setup()
from iaticloud.api.results import solr_memory
with solr_memory.reserved(solr_memory.allowance()):
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def large(api, monkeypatch):
    """The requests run on the sample, and are estimated as on a large index."""

    def census(core, *arguments):
        distinct = dict.fromkeys(core.fields, 200) | dict.fromkeys(("id", "value"), ROWS) | {"receiver_org": ROWS // 2}
        return Census(ROWS, distinct | dict.fromkeys(("activity_id", "iati_identifier"), ACTIVITIES), {})

    monkeypatch.setattr(sizes, "census_of_core", census)
    monkeypatch.setattr(sizes, "_census", census)
    return api


@pytest.mark.parametrize("figure", ["unique(id)", "hll(id)"])
def test_the_top_activities_by_count_of_rows_are_answered(large, figure):
    buckets = large.json(TOP_TEN % ("iati_identifier", figure), "transaction")["facets"]["a"]["buckets"]
    assert buckets[0] == {"val": A1.lower(), "count": 3, "u": 3}
    buckets = large.json(TOP_TEN % ("activity_id", figure), "flow")["facets"]["a"]["buckets"]
    assert buckets and all(bucket["u"] == bucket["count"] for bucket in buckets)


@pytest.mark.parametrize(
    "query",
    [
        TOP_TEN % ("activity_id", "unique(receiver_org)"),
        TOP_TEN % ("activity_id", "hll(receiver_org)"),
        TOP_TEN % ("id", "unique(value)"),
        TOP_TEN % ("id", "percentile(value,50)"),
        "json.facet={a:{type:terms,field:activity_id,limit:-1,facet:{u:'unique(receiver_org)'}}}",
        "json.facet={a:{type:terms,field:activity_id,limit:-1,facet:{u:'percentile(value%s)'}}}" % (",50" * 900),
        "json.facet={a:{type:range,field:value,start:0,end:9000,gap:1,facet:{u:'unique(receiver_org)'}}}",
        f"json.facet={{a:{{type:range,field:value,ranges:[{OVERLAPPING}],facet:{{b:{{query:'*:*'}}}}}}}}",
        "facet.pivot={!stats=a,b}activity_id&facet.limit=-1" + MANY_STATISTICS,
        "group=true&group.ngroups=true" + "".join(f"&group.func=add(value,{number})" for number in range(9)),
        "group=true&group.func=add(value,0)&group.truncate=true&group.sort=id asc",
        "group=true&group.field=activity_id&group.truncate=true&sort=receiver_org asc",
        "group=true&group.field=activity_id&rows=20000&sort=receiver_org asc,country asc",
        "group=true&group.field=activity_id&rows=20000&group.sort=sum(value%s) asc" % (",value" * 40),
        "group=true&group.field=activity_id&rows=5000&sort=query($a) asc&a=country:K*",
    ],
    ids=lambda query: query[:90],
)
def test_what_would_fill_the_heap_is_refused(large, query):
    assert "of Solr's memory" in large.refusal(query, "flow")


def test_the_empty_buckets_of_a_nested_range_count(large):
    nested = "{a:{type:terms,field:activity_id,limit:-1,facet:{b:{type:range,field:value,start:0,end:500,gap:1}}}}"
    assert "could return 20,040,501 values" in large.refusal(f"json.facet={nested}", "flow")


@pytest.mark.parametrize(
    "query",
    [
        TOP_TEN % ("country", "unique(activity_id)"),
        TOP_TEN % ("activity_id", "unique(country)"),
        TOP_TEN % ("activity_id", "percentile(value,50)"),
        "json.facet={a:{type:terms,field:activity_id,facet:{u:'unique(receiver_org)'}}}",
        "json.facet={a:{type:terms,field:activity_id,prelim_sort:'count desc',sort:'u desc',facet:{u:'unique(receiver_org)'}}}",
        f"json.facet={{a:{{type:terms,field:country,limit:-1,facet:{{{MANY_SUMS}}}}}}}",
    ],
    ids=lambda query: query[:90],
)
def test_ordinary_questions_fit(large, query):
    assert large.json(query, "flow")["facets"]["a"]["buckets"]


@pytest.mark.parametrize(
    "options",
    [
        "group.truncate=true",
        "group.truncate=true&sort=value desc",
        "group.truncate=true&sort=activity_id asc,humanitarian asc",
        "rows=20000&sort=receiver_org asc",
    ],
)
def test_ordinary_groups_fit(large, options):
    assert large.json(f"group=true&group.field=activity_id&{options}", "flow")["grouped"]["activity_id"]["groups"]


def test_truncated_groups_fit_when_they_are_sorted_by_a_reference(large):
    query = "group=true&group.field=iati_identifier&group.truncate=true&sort=transaction_receiver_org_ref asc"
    assert large.json(query, "transaction")["grouped"]["iati_identifier"]["groups"]


def test_groups_that_would_not_fit_are_answered_once_a_filter_narrows_them(api, monkeypatch):
    query = "group=true&group.field=id&group.truncate=true"
    monkeypatch.setattr(sizes, "census_of_core", lambda core, fields=(): Census(300_000, {"id": 300_000}, {}))
    assert api.json(f"{query}&fq=country:KE", "flow")["grouped"]["id"]["groups"]
    monkeypatch.setattr(sizes, "measure", lambda plan, fields=(): sizes.census_of_core(plan.core))
    assert "of Solr's memory" in api.refusal(query, "flow")


def test_large_queries_take_turns_across_processes(large, here, monkeypatch):
    monkeypatch.setattr(solr_memory, "SECONDS_TO_WAIT", 0.05)
    query = TOP_TEN % ("activity_id", "percentile(value,50)")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD_ALL], env=here.env, **pipes) as other:
        assert other.stdout.readline() == b"held\n"
        assert "large queries" in large.refusal(query, "flow", 429)
        # Totals are not added up in Solr, so they need none of its memory.
        assert large.get("group_by=receiver_org", "totals").status_code == 200
        with pytest.raises(CommandError, match="large queries"):
            call_command("query", "flow", query)
        assert large.hits("q=boreholes") == [A1]
        monkeypatch.setattr(solr_memory, "SECONDS_TO_WAIT", 60)
        threading.Timer(0.1, other.kill).start()
        assert large.get(query, "flow").status_code == 200


def test_queries_run_together_while_they_fit(monkeypatch):
    monkeypatch.setattr(solr_memory, "SECONDS_TO_WAIT", 0)
    with ExitStack() as running:
        for _ in range(4):
            running.enter_context(solr_memory.reserved(solr_memory.allowance() / 4))
        with pytest.raises(limits.TooBusy), solr_memory.reserved(solr_memory.allowance() / 32):
            pass


def test_memory_stays_reserved_until_a_late_query_has_ended(monkeypatch):
    monkeypatch.setattr(solr_memory, "SECONDS_TO_WAIT", 0)
    ended = threading.Event()
    with pytest.raises(SolrSilent), solr_memory.reserved(solr_memory.allowance()) as held:
        solr_memory.wait_holding(held, ended.wait, 0)
    with pytest.raises(limits.TooBusy), solr_memory.reserved(solr_memory.allowance()):
        pass
    ended.set()
    with solr_memory.reserved(solr_memory.allowance(), is_patient=True):
        pass


def buckets_in(reply):
    if isinstance(reply, list):
        return sum(map(buckets_in, reply))
    if isinstance(reply, dict):
        return len(reply.get("buckets", ())) + sum(map(buckets_in, reply.values()))
    return 0


@pytest.mark.parametrize("core", ["activity", "transaction", "flow"])
def test_generated_aggregates_are_answered_within_their_estimate_or_refused(api, monkeypatch, set_setting, core):
    set_setting("API_FACET_VALUES", 3000)
    bounds = []
    check = sizes.check_facets

    def check_and_note(plan, nests):
        check(plan, nests)
        fields = {level.field for nest in nests for level in nest if level.field}
        estimate = Estimate(plan.core, sizes.measure(plan, fields), sizes.census_of_core(plan.core, fields))
        bounds.append(sum(map(estimate.buckets, set(map(tuple, nests)))))

    monkeypatch.setattr(sizes, "check_facets", check_and_note)
    sizes._remembered.cache_clear()
    generator = Aggregates(registry.cores()[core], seed=1)
    answered = 0
    for _ in range(40):
        pairs = generator.request()
        response = api.get(pairs, core)
        assert response.status_code in (200, 400), (pairs, response.body)
        if response.status_code == 200:
            answered += 1
            assert buckets_in(json.loads(response.body)) <= bounds[-1], pairs
    assert answered >= 10


def test_adding_up_keeps_to_the_time_limit(monkeypatch):
    monkeypatch.setattr(settings, "API_QUERY_SECONDS", 0.05)
    with pytest.raises(limits.TooSlow), tables._cursor({}) as cursor:
        cursor.execute("SELECT sum(hash(range)) FROM range(20000000000)").fetchall()


@pytest.mark.parametrize("wt", ["json", "jsonl", "csv", "iati"])
def test_a_download_that_is_left_frees_its_pages_at_once(api, monkeypatch, wt):
    monkeypatch.setattr(cells, "CHUNK_BYTES", 1)
    monkeypatch.setattr(fetching, "FIRST_PAGE_ROWS", 1)
    monkeypatch.setattr(fetching, "MOST_PAGE_ROWS", 1)
    holders = []
    pages = fetching.Results.pages

    def noted(results):
        holders.append(weakref.ref(results))
        return pages(results)

    monkeypatch.setattr(fetching.Results, "pages", noted)
    gc.disable()
    try:
        response = api.client.get(f"/api/v2/activity?rows=all&wt={wt}")
        assert len(list(islice(response, 3))) == 3
        response.close()
        del response
        assert holders[0]() is None
    finally:
        gc.enable()


def test_freed_memory_goes_back_to_the_system(monkeypatch):
    monkeypatch.setattr(process_memory, "SECONDS_BEFORE_TIDYING", 0)
    # The pieces that stay keep the C library from shrinking its heap by itself.
    pieces = [b"x" * (20_000 + number % 2) for number in range(10_000)]
    kept = pieces[::100]
    used = psutil.Process().memory_info().rss
    del pieces

    def has_shrunk():
        process_memory.tidy_soon()
        return psutil.Process().memory_info().rss < used - 100_000_000

    wait_for(has_shrunk, what="the memory to be given back")
    assert len(kept) == 100
