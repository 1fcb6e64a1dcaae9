"""Many corpora through `sync` under `serve`, with everything on and the default settings, on a Solr of its own.

The feed grows in stages, and the same home is measured after each. A measurement that fails does not stop the others.

FULL_SIZE_COPIES=10,25             the copies of the corpus at each stage
FULL_SIZE_BENCH_SET=1              the bench set stands in for the corpus
FULL_SIZE_VALIDATION_MINUTES=60    how long a stage waits for validation, before it is measured all the same
FULL_SIZE_HOME=FOLDER              keeps the home there. A later call goes on from what it holds: it skips the smaller
                                   stages, finishes a load that was stopped, and only measures a stage that is whole.
"""

import json
import os
import shutil
import statistics
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks import Figure, _clients, _corpus, pages, totals_engine
from benchmarks._copies import CopiesFeed
from benchmarks._full_stack import FullStack, say
from benchmarks._memory import MemoryWatch
from benchmarks._sites import home_with_references
from harness.servers import web_service
from harness.serving import loopback_only, served
from harness.site import Site

SYNC_ATTEMPTS = 3
CHANGED_SHARE = 0.01
LONGEST_CROWD_SECONDS = 120
WARM_ROUNDS = 3
COUNTRIES = ("KE", "UG", "BD", "AF", "ET")
# Each is asked for every country, so that no kept answer serves.
REQUESTS = {
    "word search": "/api/v2/activity?q=water&fq=recipient_country_code:{}",
    "transactions with a facet": "/api/v2/transaction?q=recipient_country_code:{}&facet=on&facet.field=sector_code",
    "totals of a country by sector and year": "/api/v2/totals?country={}&group_by=sector,year",
    "totals of a country by funder": "/api/v2/totals?country={}&group_by=funder",
    "totals of a search by country": "/api/v2/totals?q=health+OR+{}&group_by=country",
}
PAGES = {
    "front page": "/",
    "search page": "/?q=water",
    "country page": "/country/KE",
    "organisation page": "/organisation/GB-GOV-1",
    "publisher page": "/publisher/dfid",
}

Measurement = Callable[[], Iterable[Figure]]


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    stages = sorted(map(int, os.environ.get("FULL_SIZE_COPIES", "10,25").split(",")))
    home = Path(os.environ.get("FULL_SIZE_HOME") or scratch / "home").resolve()
    if not (home / "database.sqlite3").exists():
        shutil.copytree(home_with_references(scratch), home, dirs_exist_ok=True)
    with web_service() as service:
        feed = CopiesFeed(service)
        _add_originals(feed)
        own_servers = dict.fromkeys(("SOLR_URL", "SOLR_PREFIX", "REDIS_URL", "DATABASE_URL"), "")
        site, memory = Site(home, **loopback_only(feed), **own_servers), MemoryWatch(home)
        with served(site) as (process, _, url), memory.watching():
            memory.include("serve", process.pid)
            trial = Trial(FullStack(site, url, memory), feed)
            for copies in stages:
                if copies >= trial.copies:
                    yield from trial.stage(copies, compares_totals=copies == stages[0])
        yield Figure("making the copies, processor time", feed.making_seconds, "s")
        yield Figure("the benchmark with its feed and clients, processor time", time.process_time(), "s")


def _add_originals(feed: CopiesFeed) -> None:
    rows = _corpus.listing_unless("FULL_SIZE_BENCH_SET")
    with zipfile.ZipFile(_corpus.CORPUS) as archive:
        for row in rows:
            feed.add_original(row["path"].removesuffix(".xml"), archive.read(row["path"]))


def _attempted(name: str, measure: Measurement) -> Iterator[Figure]:
    try:
        yield from measure()
    except Exception:
        say(f"{name} failed:\n{traceback.format_exc()[-3000:]}")
        yield Figure(f"{name}, FAILED", 1, "times", "0")


class Trial:
    def __init__(self, stack: FullStack, feed: CopiesFeed) -> None:
        self.stack, self.feed = stack, feed
        self.copies = 0
        self._saved = stack.site.home / "full_size.json"
        with suppress(FileNotFoundError):
            self.copies, feed.editions = json.loads(self._saved.read_text())

    def _save(self) -> None:
        self._saved.write_text(json.dumps([self.copies, self.feed.editions]))

    def stage(self, copies: int, compares_totals: bool) -> Iterator[Figure]:
        self.copies = copies
        self.feed.grow_to(copies)
        self._save()
        measurements: dict[str, Measurement] = {
            "load": self._load,
            "memory of the load": partial(self.stack.memory.peaks, "load and validation"),
            "disk": self._disk,
            "pages": self._warm_pages,
            "requests": self._requests,
            "update with nothing changed": partial(self._update, "update with nothing changed"),
            "update": self._ordinary_update,
            "pages after the update": self._first_pages,
            # It finds the largest of each kind by itself. Those that were not asked for above are still cold.
            "every page": partial(pages.figures, self.stack.url),
            "clients": self._clients_during_update,
            "memory in use": partial(self.stack.memory.peaks, "pages, updates and clients"),
        }
        if compares_totals:
            measurements["comparison of totals"] = self._compare_totals
        for name, measure in measurements.items():
            for figure in _attempted(name, measure):
                yield figure._replace(name=f"{copies} copies, {figure.name}")

    def _load(self) -> Iterator[Figure]:
        stack, phases = self.stack, Counter[str]()
        held, started = stack.megabytes(), time.monotonic()
        for _ in range(SYNC_ATTEMPTS):
            if stack.sync(phases):
                break
            yield Figure("sync FAILED", 1, "times", "0")
        searchable, added = time.monotonic() - started, stack.megabytes() - held
        yield Figure("XML held", held + added, "MB")
        yield Figure("XML added", added, "MB")
        yield from _times("until searchable", searchable, added)
        yield from (Figure(f"of that, {phase}", taken, "s") for phase, taken in phases.items() if taken)
        yield from stack.memory.peaks("load")
        left = stack.await_validation(60 * float(os.environ.get("FULL_SIZE_VALIDATION_MINUTES", "60")))
        if left:
            yield Figure("validation, left when the wait ended", left, "MB", "0")
            yield Figure("validation, waited for", time.monotonic() - started - searchable, "s")
        else:
            yield from _times("until validated", time.monotonic() - started, added)

    def _disk(self) -> Iterator[Figure]:
        home, xml = self.stack.site.home, self.stack.megabytes()
        whole, solr = _megabytes(home.rglob("*")), _megabytes((home / "solr").rglob("*"))
        database = _megabytes(home.glob("database.sqlite3*"))
        parts = {"in all": whole, "Solr": solr, "database": database, "stored files and logs": whole - solr - database}
        for part, megabytes in parts.items():
            yield Figure(f"disk, {part}", megabytes, "MB")
            yield Figure(f"disk, {part}", megabytes / xml, "x XML")

    def _requests(self) -> Iterator[Figure]:
        for name, request in REQUESTS.items():
            yield from self._median(name, [request.format(country) for country in COUNTRIES])

    def _warm_pages(self) -> Iterator[Figure]:
        for name, path in PAGES.items():
            yield from self._median(f"{name}, first after the load", [path])
            yield from self._median(f"{name}, warm", [path] * WARM_ROUNDS)

    def _first_pages(self) -> Iterator[Figure]:
        for name, path in PAGES.items():
            yield from self._median(f"{name}, first after the update", [path])

    def _median(self, name: str, paths: list[str]) -> Iterator[Figure]:
        def measure() -> Iterator[Figure]:
            yield Figure(name, statistics.median(_clients.milliseconds(self.stack.url + path) for path in paths), "ms")

        return _attempted(name, measure)

    def _change_feed(self, label: str) -> Iterator[Figure]:
        changed = self.feed.change(CHANGED_SHARE)
        self._save()
        yield Figure(f"{label}, changed datasets", len(changed), f"of {len(self.feed.files):,}")
        yield Figure(f"{label}, their size", sum(map(self.feed.size_of, changed)) / 1e6, "MB")

    def _update(self, label: str) -> list[Figure]:
        summary = self.stack.update()
        return [
            Figure(label, summary["seconds"], "s"),
            Figure(f"{label}, activities written", summary["written"].get("activity", 0), ""),
        ]

    def _ordinary_update(self) -> Iterator[Figure]:
        yield from self._change_feed("ordinary update")
        yield from self._update("ordinary update")

    def _clients_during_update(self) -> Iterator[Figure]:
        label = "update among clients"
        paths = _clients.real_queries()
        others = [*PAGES.values(), *(request.format("KE") for request in REQUESTS.values())]
        for position, path in enumerate(others):
            paths.insert(position * len(paths) // len(others), path)
        yield from self._change_feed(label)
        deadline = time.monotonic() + LONGEST_CROWD_SECONDS
        with ThreadPoolExecutor(1) as thread:
            update = thread.submit(self._update, label)
            addresses = [self.stack.url + path for path in paths]
            yield from _clients.crowd(
                "during an update", addresses, lambda: not update.done() and time.monotonic() < deadline
            )
            yield from update.result()

    def _compare_totals(self) -> Iterator[Figure]:
        # Validation of the changed files would take one of the processors.
        self.stack.await_validation(120)
        code = "from benchmarks._totals_engine import compare; compare()"
        yield from totals_engine.figures(self.stack.site.python(code, timeout=900))


def _times(name: str, taken: float, megabytes: float) -> Iterator[Figure]:
    yield Figure(name, taken, "s")
    if megabytes >= 1:
        yield Figure(name, 1000 * taken / megabytes, "ms a megabyte")


def _megabytes(paths: Iterable[Path]) -> float:
    size = 0
    for path in paths:
        # Solr merges its files all the while.
        with suppress(FileNotFoundError):
            size += path.stat().st_size
    return size / 1e6
