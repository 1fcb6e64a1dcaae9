"""Totals, their exports and the explorer's pages, on the whole corpus."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import urllib3

from benchmarks import Figure, _corpus, seconds
from benchmarks._sites import empty_site
from harness.site import Site

WARM_UP_ROUNDS = 3
ROUNDS = 7
GROUPED = "group_by=country,sector,year"
PAGE_TARGET = "under 0.3"
# Each is asked once, so that Solr's caches cannot answer it.
WORDS = "water health education food women climate energy school emergency support".split()
COUNTRIES = "KE UG NG ET TZ BD NP ML AF MW".split()

_LARGEST_ACTIVITIES = """
from django.db.models import Count
from direct_indexing.explorer.shared.addresses import activity_url
from direct_indexing.models import Entry, Link
counted = Entry.objects.filter(kind="activity", duplicate=False)
for column in ("-transactions", "-results"):
    print(activity_url(counted.order_by(column).first().identifier))
parents = Link.objects.filter(parent__in=counted.values("identity")).values("parent").annotate(children=Count("id"))
print(activity_url(counted.get(identity=parents.order_by("-children")[0]["parent"]).identifier))
"""


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    # Says so if the corpus is absent.
    _corpus.listing()
    with empty_site(solr_url, scratch, references=True) as site:
        site.run("index", _corpus.CORPUS)
        yield from measure(site)


def measure(site: Site) -> Iterator[Figure]:
    largest = site.python(_LARGEST_ACTIVITIES).splitlines()
    with site.web() as address, urllib3.PoolManager(headers={"Accept-Encoding": "gzip"}) as http:

        def get(path: str) -> None:
            if (status := http.request("GET", address + path).status) != 200:
                raise RuntimeError(f"{path} answered {status}")

        def timed(*paths: str) -> float:
            each = cycle(paths)
            return _median(lambda: get(next(each)))

        def pages(name: str, values: list[str], **others: str) -> list[str]:
            return [f"/?{urlencode({name: value, **others})}" for value in values]

        yield Figure("explorer, first page after start-up", seconds(partial(get, "/")), "s", PAGE_TARGET)
        yield Figure("country by sector by year, JSON", timed(f"/api/v2/totals?{GROUPED}"), "s", "under 1")
        for kind in ("csv", "xlsx"):
            yield Figure(f"country by sector by year, {kind}", timed(f"/api/v2/totals?{GROUPED}&wt={kind}"), "s")
        for name, paths in {
            "no filter": ["/"],
            "budgets in GBP": ["/?measure=budgets&currency=GBP"],
            "last page of the list": ["/?page=999999"],
            "a new search": pages("q", WORDS),
            "a new country": pages("country", COUNTRIES),
            "a new search in a year and sector": pages("q", WORDS, year="2020", sector="140xx", status="2"),
            "activity with the most transactions": largest[:1],
            "activity with the most results": largest[1:2],
            "activity with the most children": largest[2:],
        }.items():
            yield Figure(f"explorer, {name}", timed(*paths), "s", PAGE_TARGET)
        for name, path in {
            "workbook of all totals": f"/api/v2/totals?{GROUPED},reporting_org&wt=xlsx",
            "CSV of all activities": "/download/activities?format=csv",
            "workbook of all activities": "/download/activities?format=xlsx",
        }.items():
            yield Figure(f"explorer, {name}", seconds(partial(get, path)), "s")
    command = partial(site.run, "totals", GROUPED, "--json")
    yield Figure("country by sector by year, command", statistics.median(seconds(command) for _ in range(3)), "s")


def _median(work: Callable[[], object]) -> float:
    return statistics.median([seconds(work) for _ in range(WARM_UP_ROUNDS + ROUNDS)][WARM_UP_ROUNDS:])
