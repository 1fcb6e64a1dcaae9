"""The public API on the corpus: its cost over Solr's, each format's speed, and errors under load while indexing."""

import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from benchmarks import Figure, _corpus, seconds
from benchmarks._clients import crowd, encoded, read, real_queries
from benchmarks._sites import empty_site
from harness.servers import background
from harness.site import Site
from iaticloud import registry
from iaticloud.api.results.presentation import view_of

LOAD_SECONDS = 60
ROUNDS = 60
ROWS_FOR_EACH_FORMAT = 40_000
# In Solr's own field names, so that the very same query can be sent to Solr.
QUERIES = (
    "q=water&fl=iati_identifier,title_narrative",
    "q=reporting_org_ref:GB-GOV-1 AND hierarchy:1 AND activity_status_code:2&rows=1&fl=iati_identifier",
    "q=recipient_country_code:BD&fl=iati_identifier,budget_value,budget_period_start_iso_date,sector_code&rows=20",
    "q=hierarchy:1&facet=on&facet.field=reporting_org_ref&facet.limit=-1&facet.mincount=1&rows=0",
    "q=*:*&rows=0&json.facet={a:{type:terms,field:recipient_country_code,facet:{value:'sum(budget_value)'}}}",
    "q=girls education&defType=edismax&qf=title_narrative description_narrative&hl=on&hl.fl=title_narrative&fl=id",
    "q=sector_code:122*&sort=last_updated_datetime desc&rows=20&fl=iati_identifier,title_narrative",
)


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    with empty_site(solr_url, scratch) as site:
        site.run("index", _corpus.bench_set(scratch / "bench"))
        with site.web("--workers=2", "--threads=32") as url:
            yield from under_load(site, url, _corpus.CORPUS)
        # A new process, so that its growth is the export's alone.
        with site.web() as url:
            yield from overhead(site, url)
            yield from exports(site, url)


def under_load(site: Site, url: str, files: Path) -> Iterator[Figure]:
    addresses = [url + path for path in real_queries()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with background(site.command("index", files), env=site.env, **quiet) as indexing:
        deadline = time.monotonic() + LOAD_SECONDS
        yield from crowd("during indexing", addresses, lambda: time.monotonic() < deadline)
        if indexing.wait():
            raise RuntimeError("Indexing failed under load.")


def overhead(site: Site, url: str) -> Iterator[Figure]:
    direct = f"{site.solr.nodes[0]}/{site.solr.prefix}activity/select"
    pairs = [
        (
            seconds(partial(read, f"{direct}?{encoded(query)}")),
            seconds(partial(read, f"{url}/api/v2/activity?{encoded(query)}")),
        )
        for _ in range(ROUNDS)
        for query in QUERIES
    ]
    warm = pairs[len(pairs) // 3 :]
    yield Figure("a query sent to Solr, median", 1000 * statistics.median(solr for solr, _ in warm), "ms")
    added = statistics.median(api - solr for solr, api in warm)
    yield Figure("added by the endpoint, median", 1000 * added, "ms", "5 or less")


def exports(site: Site, url: str) -> Iterator[Figure]:
    fields = ",".join(view_of(registry.cores()["transaction"], "").solr_fields)
    pages = site.solr.pages("transaction", {"fl": fields, "fq": "-duplicate:true"}, 10_000)
    by_cursor = seconds(lambda: sum(map(len, pages)))
    worker = worker_at(url)
    before = peak = worker.memory_info().rss
    with ThreadPoolExecutor(1) as thread:
        export = thread.submit(seconds, partial(read, f"{url}/api/v2/transaction?wt=csv&rows=10000000009"))
        finished = threading.Event()
        export.add_done_callback(lambda _: finished.set())
        while not finished.wait(0.05):
            peak = max(peak, worker.memory_info().rss)
    yield Figure("every transaction as CSV", export.result(), "s")
    yield Figure("every transaction as CSV", export.result() / by_cursor, "x reading by cursor", "2 or less")
    yield Figure("every transaction as CSV, memory growth", (peak - before) / 1e6, "MB", "200 or less")
    on_transactions = (("transaction", name) for name in ("csv", "json", "jsonl", "parquet", "xlsx"))
    for core, name in (*on_transactions, ("activity", "iati")):
        rows = min(ROWS_FOR_EACH_FORMAT, site.solr.count(core, "-duplicate:true"))
        read(f"{url}/api/v2/{core}?wt={name}")
        taken = seconds(partial(read, f"{url}/api/v2/{core}?wt={name}&rows={rows}"))
        yield Figure(f"{core} export, wt={name}", rows / taken, "rows a second")


def worker_at(url: str) -> psutil.Process:
    port = urlsplit(url).port
    masters = (
        child
        for child in psutil.Process().children()
        if any(each.status == psutil.CONN_LISTEN and each.laddr[1:] == (port,) for each in child.net_connections())
    )
    return next(masters).children()[0]
