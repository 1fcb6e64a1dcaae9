"""Twelve varied totals against plain DuckDB, on TOTALS_COPIES (10) copies of the corpus's flows."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure, _corpus
from benchmarks._sites import empty_site

_COMPARISON = "from benchmarks._totals_engine import compare, multiply; multiply({copies}); compare()"


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    """With TOTALS_BENCH_SET=1, the bench set stands in for the corpus."""
    rows = [row for row in _corpus.listing() if row["in_bench"] == "yes" or not os.environ.get("TOTALS_BENCH_SET")]
    with empty_site(solr_url, scratch, references=True) as site:
        site.run("index", _corpus.unpack(scratch / "files", rows))
        printed = site.python(_COMPARISON.format(copies=int(os.environ.get("TOTALS_COPIES", "10"))))
    yield from figures(printed)


def figures(printed: str) -> Iterator[Figure]:
    """From what `compare` printed."""
    for question, (ours, anew, plain) in json.loads(printed.splitlines()[-1]).items():
        yield Figure(f"totals?{question}", ours, "s", "under 0.2, or the ratio below")
        yield Figure(f"totals?{question}, against DuckDB", ours / plain, "x", "3 or less, or the time above")
        yield Figure(f"totals?{question}, with no answer or search kept", anew, "s")
