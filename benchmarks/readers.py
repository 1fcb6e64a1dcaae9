"""Generated aggregates against Solr's heap, and stalled downloads against the web's memory, on the corpus."""

import socket
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import urllib3

from benchmarks import Figure, _corpus
from benchmarks._sites import empty_site
from benchmarks.api import worker_at
from harness.aggregates import Aggregates, Pairs
from iaticloud import registry
from iaticloud.api.protocol.process_memory import SECONDS_BEFORE_TIDYING

CORES = ("activity", "transaction", "flow")
REQUESTS_FOR_EACH_CORE = 150
CLIENTS = 8
BURSTS = 3
DOWNLOADS_IN_A_BURST = 24
STALL_SECONDS = 10

_http = urllib3.PoolManager(maxsize=CLIENTS, retries=False, timeout=300)


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    with empty_site(solr_url, scratch, references=True) as site:
        site.run("index", _corpus.unpack(scratch / "corpus", _corpus.listing()))
        with site.web("--workers=2", "--threads=32") as url:
            yield from aggregates(url)
        with site.web("--threads=32") as url:
            yield from stalled_downloads(url)


def aggregates(url: str, count: int = REQUESTS_FOR_EACH_CORE, seed: int = 1) -> Iterator[Figure]:
    """Sends generated requests from several clients at once. A Solr that runs out of memory ends."""
    generators = {name: Aggregates(registry.cores()[name], seed) for name in CORES}
    requests = [(name, generators[name].request()) for _ in range(count) for name in CORES]

    def status_of(request: tuple[str, Pairs]) -> int:
        core, pairs = request
        reply = _http.request("POST", f"{url}/api/v2/{core}", fields=pairs, encode_multipart=False)
        if reply.status in (500, 503):
            print(reply.status, reply.data[:200], core, str(pairs)[:400], file=sys.stderr)
        return reply.status

    with ThreadPoolExecutor(CLIENTS) as clients:
        statuses = Counter(clients.map(status_of, requests))
    for status, number in sorted(statuses.items()):
        yield Figure(f"generated aggregates with status {status}", number, "requests")
    yield Figure("status of a plain query afterwards", status_of(("flow", [("rows", "0")])), "", "200")


def stalled_downloads(url: str) -> Iterator[Figure]:
    """Opens downloads that nobody reads, hangs up, and measures what the web process keeps."""
    address = urlsplit(url)
    _http.request("GET", f"{url}/api/v2/activity?fl=*&wt=parquet")
    worker = worker_at(url)
    before = worker.memory_info().rss
    peak = before
    for _ in range(BURSTS):
        with ExitStack() as connections:
            for number in range(DOWNLOADS_IN_A_BURST):
                connection = connections.enter_context(socket.create_connection((address.hostname, address.port)))
                query = f"q=the&rows=all&fl=*&wt={('jsonl', 'csv', 'json', 'xlsx', 'parquet')[number % 5]}"
                connection.sendall(f"GET /api/v2/activity?{query} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
            time.sleep(STALL_SECONDS)
            peak = max(peak, worker.memory_info().rss)
    while worker.cpu_percent(2 * SECONDS_BEFORE_TIDYING) > 1:
        peak = max(peak, worker.memory_info().rss)
    yield Figure("web process before stalled downloads", before / 1e6, "MB")
    yield Figure("web process during them", peak / 1e6, "MB")
    yield Figure("web process after them", worker.memory_info().rss / 1e6, "MB")
    yield Figure("after against before", worker.memory_info().rss / before, "times", "at most 3")
