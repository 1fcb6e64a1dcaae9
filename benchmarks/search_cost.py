"""What word search costs against release 0.2.0: time to search, time to index and the size of the index.

Other features have come since, so today's code is also measured with nothing changed but 0.2.0's text analysis.
"""

import shutil
import statistics
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import urllib3

from benchmarks import Figure, _corpus, seconds
from benchmarks._sites import CREATE_CORES
from harness.releases import LAST_RELEASE, Checkout, unpacked
from harness.site import Site, site_on
from solr import collections

ANALYSIS = "solr/config/types.xml"
WARM_UP_ROUNDS = 2
INDEXING_ROUNDS = 5
SEARCH_ROUNDS = 30
SEARCHES = {
    "a word": [{"q": word} for word in ("water", "girl", "schools", "programme", "femme", "covid19")],
    "several words": [{"q": words, "q.op": "AND"} for words in ("girls education", "rural water supply project")],
    "a phrase": [{"q": f'"{words}"'} for words in ("human rights", "civil society organisations", "health centre")],
    "edismax": [
        {"q": words, "defType": "edismax", "qf": "title_narrative^3 description_narrative iati_identifier"}
        for words in ("farmers", "girls education")
    ],
}


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    release = unpacked(LAST_RELEASE, scratch / "release")
    today = unpacked("HEAD", scratch / "today")
    old_analysis = unpacked("HEAD", scratch / "old-analysis")
    shutil.copy(release / ANALYSIS, old_analysis / ANALYSIS)
    sources = {"today": today, "0.2.0": release, "today with 0.2.0's analysis": old_analysis}
    yield from indexing(solr_url, sources, _corpus.bench_set(scratch / "bench"))
    yield from searching(solr_url, today, release, _corpus.unpack(scratch / "corpus", _corpus.listing()))


def indexing(solr_url: str, sources: Mapping[str, Path], files: Path) -> Iterator[Figure]:
    """The first source against each of the others. They take turns, so that none has the warmer Solr."""
    times: dict[str, list[float]] = {name: [] for name in sources}
    sizes = {}
    for _ in range(WARM_UP_ROUNDS + INDEXING_ROUNDS):
        for name, source in sources.items():
            with _installed(solr_url, source) as site:
                times[name].append(seconds(partial(site.run, "index", files)))
                sizes[name] = sum(collections.sizes(site.solr).values())
    medians = {name: statistics.median(taken[WARM_UP_ROUNDS:]) for name, taken in times.items()}
    first, *others = sources
    for name in others:
        yield Figure(f"indexing time, against {name}", medians[first] / medians[name], "x", "1.05 or less")
        yield Figure(f"index size, against {name}", sizes[first] / sizes[name], "x", "1.05 or less")


def searching(solr_url: str, today: Path, release: Path, files: Path) -> Iterator[Figure]:
    with ExitStack() as running:
        urls = []
        for source in (today, release):
            site = running.enter_context(_installed(solr_url, source))
            site.run("index", files, check=False)  # two of the corpus's files are refused
            urls.append(running.enter_context(site.web()))
        for kind, searches in SEARCHES.items():
            rounds = [[_time_of(searches, url, turn) for url in urls] for turn in range(2 * SEARCH_ROUNDS)]
            now, before = map(statistics.median, zip(*rounds[SEARCH_ROUNDS:], strict=True))
            yield Figure(f"search for {kind}", 1000 * now / len(searches), "ms")
            yield Figure(f"search for {kind}, against 0.2.0", now / before, "x", "1.3 or less")


def _time_of(searches: list[dict[str, str]], url: str, turn: int) -> float:
    # A filter that excludes nothing and differs each time, so that Solr does not answer from its cache of results.
    fresh = {"fq": f"-id:turn{turn}", "fl": "iati_identifier,title_narrative"}
    return sum(seconds(partial(_search, url, search | fresh)) for search in searches)


def _search(url: str, parameters: dict[str, str]) -> None:
    reply = urllib3.request("GET", f"{url}/api/v2/activity", fields=parameters, timeout=60)
    if reply.status != 200:
        raise RuntimeError(f"{parameters} was answered with {reply.data!r}")


@contextmanager
def _installed(solr_url: str, source: Path) -> Iterator[Site]:
    with site_on(solr_url, source / "home", API_REQUESTS_PER_MINUTE="0") as plain:
        site = Checkout(source, plain)
        site.run("migrate")
        site.python(CREATE_CORES)
        yield site
    shutil.rmtree(site.home)
