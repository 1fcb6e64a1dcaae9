"""A snapshot of the corpus against indexing it, its memory against that for the bench set, and tables over HTTP.

With TABLES_BENCH_SET=1, the bench set stands in for the corpus.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import Figure, _clients, _corpus, peak_megabytes, seconds
from benchmarks._sites import empty_site

REQUESTS = ("tables/locations?wt=csv", "tables/flows?wt=parquet&fq=any_country_code:KE", "changes?rows=10000")


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    with empty_site(solr_url, scratch, references=True) as site:
        site.run("index", _corpus.bench_set(scratch / "bench"))
        yield Figure(
            "peak memory of a snapshot of the bench set", peak_megabytes(site, "snapshot", scratch / "a"), "MB"
        )
    with empty_site(solr_url, scratch, references=True) as site:
        corpus = _corpus.unpack(scratch / "corpus", _corpus.listing_unless("TABLES_BENCH_SET"))
        indexing = seconds(partial(site.run, "index", corpus))
        peaks = []
        snapshot = seconds(lambda: peaks.append(peak_megabytes(site, "snapshot", scratch / "b")))
        yield Figure("indexing the corpus", indexing, "s")
        yield Figure("its snapshot", snapshot, "s")
        yield Figure("its snapshot, against indexing", snapshot / indexing, "x", "0.5 or less")
        yield Figure("peak memory of its snapshot", peaks[0], "MB")
        with site.web() as url:
            for request in REQUESTS:
                yield Figure(request, seconds(partial(_clients.read, f"{url}/api/v2/{request}")), "s")
