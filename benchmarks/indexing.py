"""The whole `index` command on the bench set: time, index size, memory, and what the arithmetic adds."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure, _corpus, peak_megabytes, seconds
from benchmarks._sites import empty_site
from solr import collections

WARM_UP_ROUNDS = 3
ROUNDS = 3


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    files = _corpus.bench_set(scratch / "bench")

    def index(without: str = "") -> tuple[float, int]:
        with empty_site(solr_url, scratch, references=True) as site:
            command = site.command("index", files)
            if without:
                command[:2] = [sys.executable, "-m", "benchmarks._without", without]
            took = seconds(lambda: subprocess.run(command, env=site.env, check=True, capture_output=True))
            return took, sum(collections.sizes(site.solr).values())

    for _ in range(WARM_UP_ROUNDS):
        size = index()[1]
    rounds = [[index(without)[0] for without in ("", "split", "money")] for _ in range(ROUNDS)]
    whole, no_split, no_money = map(statistics.median, zip(*rounds, strict=True))
    parse = _corpus.bare_parse_seconds(files)
    yield Figure("bench set, bare parse", parse, "s")
    yield Figure("bench set, index command", whole, "s")
    yield Figure("bench set, index command", whole / parse, "x bare parse", "15 or less")
    yield Figure("bench set, index size", size / _corpus.xml_bytes(files), "x XML", "1.1 or less")
    yield Figure("conversion and sums add", 100 * (no_split / no_money - 1), "%", "15 or less")
    yield Figure("the split adds", 100 * (whole / no_split - 1), "%", "25 or less")
    with empty_site(solr_url, scratch, references=True) as site:
        peak = peak_megabytes(site, "index", _corpus.largest_file(scratch / "largest"))
    yield Figure("46 MB file, peak memory of a worker", peak, "MB", "300 or less")
