"""The whole corpus, and ten times the corpus (about 4 GB, so about a quarter of an hour)."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import requests

from benchmarks import Figure, _corpus, seconds
from benchmarks._sites import empty_site
from harness.site import Site
from solr import collections

COPIES = 10
COUNTRIES = ("KE", "UG", "BD", "AF", "ET")
# Each is asked for every country, so that Solr's result cache does not answer.
REQUESTS = {
    "word search": "activity?q=water&fq=recipient_country_code:{}",
    "transactions with a facet": "transaction?q=recipient_country_code:{}&facet=on&facet.field=sector_code",
    "totals of a country by sector and year": "totals?country={}&group_by=sector,year",
    "totals of a search by country": "totals?q=health OR {}&group_by=country",
    "totals by country, sector and year": "totals?group_by=country,sector,year&_={}",
}


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    corpus = _corpus.unpack(scratch / "corpus", _corpus.listing())
    parse = _corpus.bare_parse_seconds(corpus, repeats=2)
    with empty_site(solr_url, scratch, references=True) as site:
        once = seconds(lambda: site.run("index", corpus))
        yield Figure("corpus, index command", once, "s")
        yield Figure("corpus, index command", once / parse, "x bare parse", "25 or less")
        yield from _held(site, "corpus", corpus)
    for path in corpus.rglob("*.xml"):
        for copy in range(COPIES):
            (folder := scratch / "copies" / f"{path.parent.name}-{copy}").mkdir(parents=True, exist_ok=True)
            (folder / path.name).write_bytes(_corpus.renamed(path.read_bytes(), f"{copy}-"))
    with empty_site(solr_url, scratch, references=True) as site:
        tenfold = seconds(lambda: site.run("index", scratch / "copies"))
        yield Figure("ten corpora, index command", tenfold, "s")
        yield Figure("ten corpora, time a megabyte", tenfold / COPIES / once, "x the corpus's", "1.3 or less")
        yield from _held(site, "ten corpora", scratch / "copies")
        yield Figure("ten corpora, index again unchanged", seconds(lambda: site.run("index", scratch / "copies")), "s")


def _held(site: Site, label: str, folder: Path) -> Iterator[Figure]:
    xml = _corpus.xml_bytes(folder)
    yield Figure(f"{label}, index size", sum(collections.sizes(site.solr).values()) / xml, "x XML", "1.5 or less")
    stored = sum(path.stat().st_size for path in site.home.rglob("*") if path.is_file())
    yield Figure(f"{label}, database and stored files", stored / xml, "x XML")
    with site.web() as address:
        for name, request in REQUESTS.items():
            urls = [f"{address}/api/v2/{request.format(country)}" for country in COUNTRIES]
            times = [seconds(lambda: requests.get(url, timeout=120).raise_for_status()) for url in urls]  # noqa: B023
            yield Figure(f"{label}, {name}", 1000 * statistics.median(times), "ms")
