"""The whole `index` command on the bench set: time, index size and memory."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure, _corpus, peak_megabytes, seconds
from benchmarks._sites import empty_site
from solr import collections

WARM_UP_ROUNDS = 3
ROUNDS = 3


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    files = _corpus.bench_set(scratch / "bench")
    times, size = [], 0
    for _ in range(WARM_UP_ROUNDS + ROUNDS):
        with empty_site(solr_url, scratch) as site:
            times.append(seconds(lambda: site.run("index", files)))
            size = sum(collections.sizes(site.solr).values())
    parse = _corpus.bare_parse_seconds(files)
    whole = statistics.median(times[WARM_UP_ROUNDS:])
    yield Figure("bench set, bare parse", parse, "s")
    yield Figure("bench set, index command", whole, "s")
    yield Figure("bench set, index command", whole / parse, "x bare parse", "25 or less")
    yield Figure("bench set, index size", size / _corpus.xml_bytes(files), "x XML", "1.5 or less")
    with empty_site(solr_url, scratch) as site:
        peak = peak_megabytes(site, "index", _corpus.largest_file(scratch / "largest"))
    yield Figure("46 MB file, peak memory of a worker", peak, "MB", "300 or less")
