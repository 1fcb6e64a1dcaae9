"""Harvest and refresh against a loopback HDX, and the time of each HDX command, route and admin page."""

import statistics
import tempfile
from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import Figure, peak_megabytes, seconds
from benchmarks._clients import logged_in
from harness import ROOT
from harness.hdx import FakeHdx, fake_hdx, invented_package
from harness.site import Site, site_on

SMALL, LARGE = 3_000, 30_000
TOKEN = "benchmark"
EXAMPLE = ROOT / "examples/hdx/example-water-points.json"
# Brings a package to about 7 kB, as real ones are. Most of a real package is fields that we do not use.
_UNUSED = {f"unused_{number}": "x" * 30 for number in range(110)}
_VERIFY = "from hdx_adapter.verifying import verify; assert not any(verify(False).values())"


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    peaks = {}
    for size in (SMALL, LARGE):
        with fake_hdx() as hdx:
            # One package in ten fails the rule.
            hdx.add(*(invented_package(n, ("CSV", "XLSX" if n % 10 else "CSV"), **_UNUSED) for n in range(size)))
            settings = {"HDX_URL": hdx.url, "HDX_SECONDS_BETWEEN_REQUESTS": "0", "HDX_API_TOKEN": TOKEN, "CT_URL": ""}
            with site_on(solr_url, Path(tempfile.mkdtemp(dir=scratch)), **settings) as site:
                site.run("hdx", "rebuild")
                peaks[size] = yield from _harvest_and_refresh(site, hdx, size)
                yield from _commands(site, size)
                yield from _pages(site, hdx, size)
    yield Figure("harvest, peak memory", peaks[LARGE] / peaks[SMALL], f"x that of {SMALL:,}", "1.25 or less")


def _harvest_and_refresh(site: Site, hdx: FakeHdx, size: int) -> Generator[Figure, None, float]:
    """Our own time leaves out the stand-in's, and the pause between requests is switched off."""
    name, targets = f"{size:,} packages", size == LARGE
    results: list[Any] = []
    took = seconds(lambda: results.append(peak_megabytes(site, "hdx", "harvest")))
    if (published := site.solr.count("hdx")) != size - size // 10:
        raise RuntimeError(f"The harvest of {name} published {published}.")
    yield Figure(f"{name}, harvest", len(hdx.requests), "requests", "35 or less" * targets)
    yield Figure(f"{name}, harvest, our own time", took - hdx.busy_seconds, "s", "60 or less" * targets)
    yield Figure(f"{name}, harvest, peak memory", results[0], "MB")

    before = _versions(site)
    hdx.requests.clear()
    hdx.busy_seconds = 0
    took = seconds(lambda: results.append(site.json("hdx", "refresh")))
    if results[1]["unchanged"] != size:
        raise RuntimeError(f"The refresh of {name} gave {results[1]}.")
    yield Figure(f"{name}, unchanged refresh", len(hdx.requests), "requests", "35 or less" * targets)
    yield Figure(f"{name}, unchanged refresh", len(_versions(site) - before), "documents written", "0")
    yield Figure(f"{name}, unchanged refresh, our own time", took - hdx.busy_seconds, "s")
    return results[0]


def _versions(site: Site) -> set[int]:
    return {document["_version_"] for page in site.solr.pages("hdx", {"fl": "_version_"}) for document in page}


def _commands(site: Site, size: int) -> Iterator[Figure]:
    for action, *arguments in (["map", EXAMPLE], ["register", "survey-1"], ["list"], ["rebuild"]):
        yield Figure(f"{size:,} packages, hdx {action}", seconds(partial(site.run, "hdx", action, *arguments)), "s")
    yield Figure(f"{size:,} packages, verify", seconds(partial(site.python, _VERIFY)), "s")


def _pages(site: Site, hdx: FakeHdx, size: int) -> Iterator[Figure]:
    admin = "/admin/hdx_adapter/dataset"
    failed, published = (hdx.packages[f"survey-{number}"]["id"] for number in (0, 1))
    pages = {
        "search": "/api/v2/hdx?q=water&fq=country_code:YE&facet=true&facet.field=organisation",
        "admin list": f"{admin}/",
        "admin list of failures": f"{admin}/?status__exact=failed",
        "admin search": f"{admin}/?q=somalia",
        "admin dataset": f"{admin}/{published}/change/",
        "admin choice of resource": f"{admin}/{failed}/choose/",
        "admin register form": f"{admin}/add/",
        "admin harvest form": f"{admin}/harvest/",
    }
    with logged_in(site) as session, site.web() as url:
        session.headers["Authorization"] = f"Bearer {TOKEN}"

        def call(path: str, status: int = 200, body: object = None) -> None:
            reply = session.request("GET" if body is None else "POST", url + path, json=body, allow_redirects=False)
            if reply.status_code != status:
                raise RuntimeError(f"{path} answered {reply.status_code}.")

        def register(number: int) -> None:
            call("/api/v1/hdx/rest-datasets/hdx", 200, {"connector": {"id": f"d{number}", "tableName": "survey-1"}})

        timings = {name: [seconds(partial(call, path)) for _ in range(5)] for name, path in pages.items()}
        timings["register route"] = [seconds(partial(register, number)) for number in range(5)]
        timings["query route"] = [seconds(partial(call, "/api/v1/hdx/query/d0", 400, {})) for _ in range(5)]
    for name, times in timings.items():
        yield Figure(f"{size:,} packages, {name}", statistics.median(times) * 1000, "ms")
