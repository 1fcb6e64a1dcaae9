"""Shares out the part of Solr's memory that queries may use, among all the processes of an installation.

The memory is cut into equal shares, and a share is a lock on a file, so a process that dies gives its shares back.
"""

import fcntl
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager

from django.conf import settings

from iaticloud.api.protocol import limits
from iaticloud.errors import Refused
from solr.client import SolrSilent
from solr.errors import SolrUnavailable

SHARES = 32
# Nearly all queries need less than this part of a share, and never wait.
NEGLIGIBLE_SHARE = 0.15
SECONDS_TO_WAIT = 30
# A download that has begun cannot be told to try again.
SECONDS_FOR_A_DOWNLOAD_TO_WAIT = 600
SECONDS_BETWEEN_TRIES = 0.01

_waiting: set[int] = set()  # threads of this process


class SolrBusy(limits.TooBusy, SolrUnavailable):
    """Other queries hold the memory. The API answers 429, and pages and commands treat it as a short outage."""

    def __init__(self) -> None:
        super().__init__("Too many large queries are running. Try again shortly.")


def allowance() -> int:
    """Returns the bytes of Solr's heap that all running queries may use together."""
    return int(settings.API_SOLR_MB * 2**20)


def check(needed: float) -> None:
    """Refuses a query that would not fit even if it ran alone."""
    if needed > allowance():
        raise Refused(
            f"This request could need {needed / 2**20:,.0f} MB of Solr's memory, and the limit is "
            f"{settings.API_SOLR_MB:,.0f} MB. Narrow it with a filter, or ask for fewer values, groups or figures. "
            "unique(), hll() and percentile() need far less in a facet that has a limit and is sorted by count. "
            "Groups need far less without group.truncate, or when they are sorted by numbers and dates."
        )


@contextmanager
def reserved(needed: float, is_patient: bool = False) -> Iterator[ExitStack | None]:
    """Waits until `needed` bytes are free, and yields the shares that hold them, or None for a negligible need.

    Raises SolrBusy when the wait is too long.
    """
    shares = needed / allowance() * SHARES
    if shares < NEGLIGIBLE_SHARE:
        yield None
        return
    with ExitStack() as held:
        with _place_in_queue(is_patient) as deadline:
            _take(min(SHARES, math.ceil(shares)), held, deadline)
        yield held


def wait_holding(held: ExitStack, request: Callable[[], bytes], seconds: float) -> bytes:
    """Returns the request's reply, or raises SolrSilent after `seconds`.

    Solr does not stop a facet at the time limit, so the shares stay taken until the request has really ended.
    """
    reply: Future[bytes] = Future()

    def send() -> None:
        try:
            reply.set_result(request())
        except Exception as error:
            reply.set_exception(error)

    threading.Thread(target=send, daemon=True).start()
    if not wait([reply], seconds).done:
        kept = held.pop_all()
        reply.add_done_callback(lambda _: kept.close())
        raise SolrSilent("Solr did not answer within the time limit")
    return reply.result()


@contextmanager
def _place_in_queue(is_patient: bool) -> Iterator[float]:
    """Yields the time at which to give up. At most half of the threads wait, so that small queries are still served."""
    seconds = SECONDS_TO_WAIT
    if is_patient:
        seconds = SECONDS_FOR_A_DOWNLOAD_TO_WAIT
    elif len(_waiting) >= settings.WEB_THREADS / 2:
        raise SolrBusy
    _waiting.add(threading.get_ident())
    try:
        yield time.monotonic() + seconds
    finally:
        _waiting.discard(threading.get_ident())


def _take(count: int, held: ExitStack, deadline: float) -> None:
    """One query gathers shares at a time. Otherwise two could each hold half of what they need, for ever."""
    with ExitStack() as turn:
        while not _lock("turn", turn):
            _pause(deadline)
        others = list(range(SHARES))
        while True:
            for share in others.copy():
                if _lock(f"share-{share}", held):
                    others.remove(share)
                if SHARES - len(others) == count:
                    return
            _pause(deadline)


def _lock(name: str, held: ExitStack) -> bool:
    """Returns whether the lock was free. If so, it is ours until `held` closes."""
    folder = settings.HOME / "query-memory"
    folder.mkdir(exist_ok=True)
    file = (folder / f"{name}.lock").open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return False
    held.enter_context(file)
    return True


def _pause(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise SolrBusy
    time.sleep(SECONDS_BETWEEN_TRIES)
