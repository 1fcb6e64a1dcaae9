"""Whether work is in proportion to the change: a renamed code, `verify`, requests after a commit, a second command.

It runs on the bench set.
"""

import json
import statistics
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import Figure, _corpus, seconds
from benchmarks._clients import milliseconds
from benchmarks._sites import empty_site
from harness import ROOT
from harness.site import Site

ROUNDS = 3
WARM_ROUNDS = 5
# The web processes fill their caches by themselves, and a visitor seldom comes sooner than this.
SECONDS_AFTER_COMMIT = 2
_LARGEST_ACTIVITY = """
from direct_indexing.explorer.shared.addresses import activity_url
print(activity_url(Entry.objects.filter(duplicate=False).order_by("-transactions")[0].identifier))
"""


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    folder = _corpus.bench_set(scratch / "bench")
    with empty_site(solr_url, scratch, references=True, IATI_SOURCE=str(folder)) as site:
        activities = site.json("sync")["cores"]["activity"]
        rebuild = statistics.median(seconds(partial(site.run, "sync", "--rebuild")) for _ in range(ROUNDS))
        verify = statistics.median(seconds(partial(site.run, "verify")) for _ in range(ROUNDS))
        yield Figure("verify", verify / rebuild, "x a rebuild", "0.5 or less")
        yield from _renamed_code(site, scratch, activities, rebuild)
        yield from _after_a_commit(site, scratch)
    yield from _second_command(scratch)


def _renamed_code(site: Site, scratch: Path, activities: int, rebuild: float) -> Iterator[Figure]:
    lists = scratch / "Sector.json"
    lists.write_text(json.dumps({"data": [{"code": "14030", "name": "Drinking water and sanitation"}]}))
    for name in ("one renamed code", "a refresh that changes nothing"):
        started = time.perf_counter()
        said = site.run("import_codelists", lists).stdout
        yield Figure(name, (time.perf_counter() - started) / rebuild, "x a rebuild")
        rewritten = int(said.split(", ")[-1].split()[0].replace(",", ""))
        yield Figure(f"{name}, rewritten", 100 * rewritten / activities, "% of activities")


def _after_a_commit(site: Site, scratch: Path) -> Iterator[Figure]:
    paths = {
        "search": "/api/v2/activity?q=water",
        "suggestion": "/api/v2/suggest?q=uni",
        "page of the largest activity": site.python(_LARGEST_ACTIVITY),
        "front page": "/",
        "explorer search": "/?q=water&country=KE",
    }
    changed = scratch / "changed.xml"
    with site.web() as address:

        def ratio(path: str) -> float:
            first, *later = (milliseconds(address + path) for _ in range(1 + WARM_ROUNDS))
            return first / statistics.median(later)

        def round_of_ratios(number: int, pause: float) -> list[float]:
            changed.write_bytes(_corpus.invented_file([("XM-B-1", _corpus.invented_transaction(number))]))
            site.run("index", changed)
            time.sleep(pause)
            return list(map(ratio, paths.values()))

        round_of_ratios(0, 0)
        for pause, when in ((SECONDS_AFTER_COMMIT, "soon"), (0, "at once")):
            rounds = [round_of_ratios(100 * pause + number + 1, pause) for number in range(ROUNDS)]
            for name, ratios in zip(paths, zip(*rounds, strict=True), strict=True):
                yield Figure(f"first {name}, {when} after a commit", statistics.median(ratios), "x warm", "2 or less")


def _second_command(scratch: Path) -> Iterator[Figure]:
    stopping = Site(scratch / "alone", SOLR_URL="")
    lingering = Site(stopping.home, SOLR_URL="", SOLR_LINGER_SECONDS="60")
    stopping.run("index", ROOT / "examples" / "iati")
    first, second = (seconds(partial(lingering.run, "query", "activity", "q=water")) for _ in range(2))
    stopping.run("totals")
    yield Figure("a second command without serve", second / first, "x the first")
