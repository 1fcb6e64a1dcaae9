"""Requests as real clients make them, singly and many at once."""

import csv
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlencode

import requests
import urllib3

from benchmarks import Figure, seconds
from harness import SHARED
from harness.site import Site

CLIENTS = 32
MOST_NAMED = 5  # of the errors, and of the slowest addresses

_LOG_IN = """
from django.conf import settings
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("benchmark"))
print(settings.SESSION_COOKIE_NAME, client.session.session_key)
"""

_http = urllib3.PoolManager(maxsize=CLIENTS, retries=False, timeout=300)


def encoded(query: str) -> str:
    return urlencode([part.partition("=")[::2] for part in query.split("&") if part])


def read(address: str) -> None:
    """Take the whole reply, and raise `HTTPError` unless it is a success."""
    reply = _http.request("GET", address, preload_content=False)
    for _ in reply.stream(1 << 16):
        pass
    if reply.status != 200:
        raise urllib3.exceptions.HTTPError(f"{address} answered {reply.status}")


def milliseconds(address: str) -> float:
    return 1000 * seconds(partial(read, address))


def logged_in(site: Site) -> requests.Session:
    """A client with the cookie of a new superuser."""
    session = requests.Session()
    session.cookies.set(*site.python(_LOG_IN).split())
    return session


def visit(session: requests.Session, address: str) -> None:
    """Raise unless the page itself comes, so that a redirect to the login is never timed in its place."""
    status = session.get(address, allow_redirects=False).status_code
    if status != 200:
        raise RuntimeError(f"{address} answered {status}.")


def real_queries() -> list[str]:
    """The paths that real clients ask for, apart from the two that download a whole core."""
    with (SHARED / "clients" / "client_queries.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        partial_reads = [row for row in rows if "whole core" not in row["note"]]
    return [f"/api/v2/{row['core']}?{encoded(row['query_string'])}" for row in partial_reads]


def crowd(label: str, addresses: list[str], goes_on: Callable[[], bool]) -> list[Figure]:
    """Each client asks for one address after another, without a pause, for as long as `goes_on`."""
    waits: list[tuple[float, str]] = []
    errors: list[str] = []

    def client(turn: int) -> None:
        while goes_on():
            address = addresses[turn % len(addresses)]
            try:
                waits.append((milliseconds(address), address))
            except urllib3.exceptions.HTTPError as error:
                errors.append(str(error))
            turn += 1

    started = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as threads:
        list(threads.map(client, range(0, 2 * CLIENTS, 2)))
    return list(_crowd_figures(f"{CLIENTS} clients {label}", waits, errors, time.monotonic() - started))


def _crowd_figures(name: str, waits: list[tuple[float, str]], errors: list[str], taken: float) -> Iterator[Figure]:
    yield Figure(f"{name}, errors", len(errors), "", "0")
    for error, count in Counter(errors).most_common(MOST_NAMED):
        yield Figure(f"{name}, error {_shortened(error)}", count, "times")
    yield Figure(f"{name}, answers", len(waits) / taken, "a second")
    if len(waits) > 1:
        times = [wait for wait, _ in waits]
        yield Figure(f"{name}, median wait", statistics.median(times), "ms")
        yield Figure(f"{name}, 95th centile", statistics.quantiles(times, n=20, method="inclusive")[-1], "ms")
    longest = Counter({address: round(wait) for wait, address in sorted(waits)})
    for address, wait in longest.most_common(MOST_NAMED):
        yield Figure(f"{name}, longest wait for {_shortened(address)}", wait, "ms")


def _shortened(text: str) -> str:
    return text if len(text) < 200 else f"{text[:130]} ... {text[-60:]}"
