"""What one request, and one client, may ask for. The counts are kept in each web process."""

import ipaddress
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest

from iaticloud.errors import Refused

REQUEST_CHARACTERS = 1_000_000
PARAMETERS = 1000
CLAUSES = 8000
NESTING = 40
PATTERN_CHARACTERS = 500
JOINS = 32
GLOBS = 200
SORT_KEYS = 32
FACETS = 500
FACET_DEPTH = 10
RANGE_BUCKETS = 50_000
# Groups, highlights and explanations come in one piece, where plain results are streamed.
UNSTREAMED_DOCUMENTS = 20_000
REPLY_BYTES = 64_000_000
SECONDS_TO_WAIT_FOR_SLOT = 20
CLIENTS_REMEMBERED = 50_000


class TooBusy(Exception):
    """The same request will be answered later."""


class TooSlow(Refused):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"The query was stopped at its time limit of {seconds:g} seconds, so it has no result. "
            "Narrow it with a filter, ask for fewer facets, or page with cursorMark instead of start."
        )


def check_nesting(depth: int) -> None:
    """Refuses a depth past the limit."""
    if depth > NESTING:
        raise Refused(f"The request is nested more than {NESTING} levels deep.")


def client_of(request: HttpRequest) -> str:
    """The client's address, as the outermost of our own proxies saw it. An IPv6 client owns a whole /64."""
    hops = [*filter(None, request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")), request.META.get("REMOTE_ADDR", "")]
    address = hops[max(0, len(hops) - 1 - settings.API_PROXIES)].strip()
    if ":" not in address or "." in address:
        return address
    try:
        return str(ipaddress.ip_network(f"{address}/64", strict=False))
    except ValueError:
        return address


class RequestRate:
    """A token bucket for each client, which holds a minute's allowance. `setting` names that allowance."""

    def __init__(self, setting: str = "API_REQUESTS_PER_MINUTE") -> None:
        self._setting = setting
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def count(self, client: str) -> None:
        """Counts one request, and raises TooBusy if the client has used its allowance."""
        if not (allowance := getattr(settings, self._setting)):
            return
        with self._lock:
            now = time.monotonic()
            tokens, then = self._buckets.pop(client, (allowance, now))
            tokens = min(allowance, tokens + (now - then) * allowance / 60)
            self._buckets[client] = (tokens - 1 if tokens >= 1 else tokens, now)
            if len(self._buckets) > CLIENTS_REMEMBERED:
                self._buckets.popitem(last=False)
        if tokens < 1:
            raise TooBusy(f"This address has sent more than {allowance:,} requests a minute. Slow down and try again.")


class DownloadSlots:
    """A download holds a thread for as long as its reader likes, so some threads are kept from downloads.

    Of every eight threads, six may run downloads, five of them for one client, and one may wait for its turn.
    """

    def __init__(self) -> None:
        self._running: Counter[str] = Counter()
        self._waiting = 0
        self._changed = threading.Condition()

    def take(self, client: str) -> Callable[[], None]:
        """Returns the function that gives the slot back."""
        eighth = settings.WEB_THREADS / 8

        def is_free() -> bool:
            return self._running.total() < max(1, int(6 * eighth)) and self._running[client] < max(1, int(5 * eighth))

        with self._changed:
            self._waiting += 1
            got_one = self._changed.wait_for(is_free, SECONDS_TO_WAIT_FOR_SLOT if self._waiting <= eighth else 0)
            self._waiting -= 1
            if not got_one:
                raise TooBusy("Too many downloads are running. Try again shortly.")
            self._running[client] += 1

        def give_back() -> None:
            with self._changed:
                self._running -= Counter([client])
                self._changed.notify_all()

        return give_back


request_rate = RequestRate()
download_slots = DownloadSlots()
