"""How long each public page takes on the bench set. `figures(address)` times any running site."""

import json
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode

import lxml.html
import urllib3

from benchmarks import Figure, seconds
from benchmarks._corpus import bench_set
from benchmarks._sites import empty_site

ROUNDS = 5
TARGET = "under 0.5"
_MOST_DATASETS = "/api/v2/publisher?q=*:*&fl=name&sort=package_count+desc&rows=1"


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    with empty_site(solr_url, scratch, references=True) as site:
        site.run("index", bench_set(scratch / "files"))
        with site.web() as address:
            yield from figures(address)


def figures(address: str) -> Iterator[Figure]:
    """For each page of the site at this address: its first time, and the median of several more."""
    with urllib3.PoolManager(headers={"Accept-Encoding": "gzip"}, timeout=120) as http:
        fetch = partial(_fetch, http, address.rstrip("/"))
        [publisher] = json.loads(fetch(_MOST_DATASETS))["response"]["docs"]
        for name, path in _pages(lxml.html.fromstring(fetch("/")), publisher["name"]).items():
            yield Figure(f"{name}, first time", seconds(partial(fetch, path)), "s")
            warm = statistics.median(seconds(partial(fetch, path)) for _ in range(ROUNDS))
            yield Figure(f"{name}, warm", warm, "s", TARGET)


def _fetch(http: urllib3.PoolManager, address: str, path: str) -> bytes:
    response = http.request("GET", address + path)
    if response.status != 200:
        raise RuntimeError(f"{path} answered with status {response.status}.")
    return response.data


def _pages(front: lxml.html.HtmlElement, publisher: str) -> dict[str, str]:
    """The pages of the largest country, organisation and activity, as the front page shows them."""
    places = [href.rpartition("=")[2] for href in front.xpath("//*[@id='by-country']//a[@class='bar']/@href")]
    country = next(code for code in places if len(code) == 2)
    in_own_terms = {"country": country, "currency": "EUR", "prices": "2020", "year_start": "7", "from": "2015"}
    return {
        "front page": "/",
        "search for a word": "/?q=water",
        "a country": f"/?country={country}",
        "a country in fiscal years and constant euros": f"/?{urlencode(in_own_terms)}",
        "a marker and grants": "/?marker=1&finance_group=grant",
        "all implementers": "/ranking?by=implementer",
        "largest activity": front.xpath("//*[@id='activities']//a[@class='title']/@href")[0],
        "largest publisher": front.xpath("//*[@id='by-publisher']//*[@class='label']/a/@href")[0],
        "a country's brief": f"/country/{country}",
        "report on the publisher with most datasets": f"/publisher/{quote(publisher)}",
        "feed": "/feed",
        "form that checks a file": "/check",
        "API page": "/api/",
    }
