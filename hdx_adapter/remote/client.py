"""HDX's two read calls. Only its own refusal of a package or of a search is final: all else may pass."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import requests
from django.conf import settings
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from hdx_adapter.mapping.packages import Package, label, parse_package
from hdx_adapter.remote import pacing
from iaticloud.errors import DownloadFailed, Refused, SourceDown
from iaticloud.http.downloads import limited_body
from iaticloud.http.sessions import CONNECT_SECONDS, failing_as, new_session

PAGE_ROWS = 1000  # HDX's cap
MAX_REPLY_BYTES = 512 << 20
_RETRY_AFTER = Retry(retry_after_max=86_400)
_SEARCH_REFUSALS = ("Search Query Error", "Search Error", "Validation Error")


class Unavailable(SourceDown):
    """A temporary fault."""


class NotFound(Refused):
    """HDX says that there is no such package, or none that the public may see."""


class SearchRefused(Refused):
    """HDX does not understand a search."""


@dataclass(frozen=True)
class Patience:
    """How often to try a call, and how many seconds to wait for a turn and for a reply."""

    attempts: int
    longest_wait: float
    longest_request: float


IN_BACKGROUND = Patience(attempts=4, longest_wait=300, longest_request=float("inf"))
WHILE_SOMEONE_WAITS = Patience(attempts=2, longest_wait=5, longest_request=10)


@dataclass
class Page:
    packages: list[Package]
    unreadable: int
    total: int


class Hdx:
    """Calls HDX at a polite pace, retries its faults, and counts the requests."""

    def __init__(self, patience: Patience = IN_BACKGROUND) -> None:
        self.patience = patience
        self.requests = 0
        self._session = new_session(accept="application/json")

    def show(self, name: str) -> Package:
        """Fetch one package by its name or id."""
        if package := parse_package(self._call("package_show", {"id": name})):
            return package
        raise Unavailable("HDX's reply holds no package.")

    def count(self) -> int:
        """Return the number of packages on HDX."""
        return self._search({}, 0, 0)[1]

    def is_answering(self, terms: dict[str, str] | None = None, start: int = 0) -> bool:
        """Tell whether HDX answers a search that asks for no rows."""
        try:
            self._search(terms or {}, start, 0)
        except (Unavailable, SearchRefused):
            return False
        return True

    def pages(self, search: str = "", filters: str = "") -> Iterator[Page]:
        """Yield every match once, oldest first. If HDX cannot list one, the rest come first and then `Unavailable`."""
        terms = {key: value for key, value in (("q", search), ("fq", filters)) if value}
        seen: set[int] = set()
        for found, overlap, total in self._overlapping_pages(terms):
            fresh = {hash(each.id): each for each in found if each and hash(each.id) not in seen}
            seen.update(fresh)
            yield Page(list(fresh.values()), found[overlap:].count(None), total)

    def _overlapping_pages(self, terms: dict[str, str]) -> Iterator[tuple[list[Package | None], int, int]]:
        """Yield each page's packages, how many of them the page before had too, and the number of matches.

        A package that goes during the walk moves the later ones up. Pages overlap a little, and the walk steps back
        when the count falls by more than that, so that none slips between two pages.
        """
        start = overlap = total = 0
        rows = PAGE_ROWS
        skipped: list[int] = []
        while True:
            try:
                found, count = self._search(terms, start, rows)
            except Unavailable:
                if start - 1 in skipped or not self.is_answering(terms, start):
                    raise
                # HDX is up, so the page is too heavy for it or holds a package that it chokes on.
                if rows == 1:
                    skipped.append(start)
                    start += 1
                rows, overlap = rows // 10 or PAGE_ROWS, 0
                continue
            fall, total = total - count, count
            if start and fall > overlap:
                start, overlap = max(0, start - fall), 0
                continue
            if not found and start + overlap < total:
                raise Unavailable(f"HDX listed only {start + overlap} of {total} packages.")
            yield found, overlap, total
            if not found or start + len(found) >= total:
                break
            overlap = len(found) // 50
            start += len(found) - overlap
        if skipped:
            raise Unavailable(f"HDX failed to list {len(skipped)} of {total} packages.")

    def _search(self, terms: dict[str, str], start: int, rows: int) -> tuple[list[Package | None], int]:
        result = self._call("package_search", terms | {"sort": "metadata_created asc", "rows": rows, "start": start})
        if not isinstance(result.get("results"), list) or not isinstance(result.get("count"), int):
            raise Unavailable("HDX's reply holds no search results.")
        return [parse_package(raw) for raw in result["results"]], result["count"]

    def _call(self, action: str, parameters: dict[str, Any]) -> dict[str, Any]:
        attempt = 1
        while True:
            if left := pacing.take_turn(self.patience.longest_wait):
                raise Unavailable(f"HDX has asked us to wait, for another {left:.0f} s.")
            try:
                return self._attempt(action, parameters)
            except Unavailable:
                if attempt == self.patience.attempts:
                    raise
                pacing.hold_back(settings.HDX_SECONDS_BETWEEN_REQUESTS * 2 ** (attempt - 1))
                attempt += 1

    def _attempt(self, action: str, parameters: dict[str, Any]) -> dict[str, Any]:
        status, body = self._send(f"{settings.HDX_URL}/api/3/action/{action}", parameters)
        try:
            # Not orjson, which would refuse a whole page for one broken character in one package.
            reply = json.loads(body.decode(errors="replace"))
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise Unavailable(f"HDX answered HTTP {status} with something other than JSON.")
        if status == 200 and reply.get("success") is not False and isinstance(reply.get("result"), dict):
            return reply["result"]
        error = reply["error"] if isinstance(reply.get("error"), dict) else {}
        kind, message = label(error.get("__type")), label(error.get("message"))
        if (action, status, kind) == ("package_show", 404, "Not Found Error"):
            raise NotFound(f"HDX has no package {parameters['id']}: it answered Not Found.")
        # The firewall's 403, which passes, is not CKAN's JSON.
        if (action, status, kind) == ("package_show", 403, "Authorization Error"):
            raise NotFound(f"HDX no longer shows the package {parameters['id']}: it is private or deleted.")
        # HDX says the same when its search engine is down. Our terms can be at fault only before their first page.
        if status in (400, 409) and kind in _SEARCH_REFUSALS and _opens_a_search(parameters):
            raise SearchRefused(f"HDX refused the search: {message or kind}")
        raise Unavailable(f"HDX answered HTTP {status} ({kind or 'no result'}).")

    def _send(self, url: str, parameters: dict[str, Any]) -> tuple[int, bytes]:
        self.requests += 1
        seconds = min(settings.HDX_TIMEOUT_SECONDS, self.patience.longest_request)
        started = time.monotonic()
        try:
            timeout = (min(CONNECT_SECONDS, seconds), seconds)
            with failing_as(Unavailable, "HDX did not answer"), self._open(url, parameters, timeout) as reply:
                pacing.hold_back(max(settings.HDX_SECONDS_BETWEEN_REQUESTS, _asked_to_wait(reply)))
                body = limited_body(reply, "HDX's reply", MAX_REPLY_BYTES, seconds, started)
                return reply.status_code, b"".join(body)
        except DownloadFailed as error:
            raise Unavailable(str(error)) from None

    def _open(self, url: str, parameters: dict[str, Any], timeout: tuple[float, float]) -> requests.Response:
        """A filter can list a hundred ids, and HDX's firewall may refuse so long an address, so it goes by POST."""
        if "fq" in parameters:
            reply = self._session.post(url, json=parameters, timeout=timeout, stream=True, allow_redirects=False)
            # Following a redirect would drop the body, and the search would match all of HDX.
            if not reply.is_redirect:
                return reply
            reply.close()
        return self._session.get(url, params=parameters, timeout=timeout, stream=True)


def _opens_a_search(parameters: dict[str, Any]) -> bool:
    return parameters.get("start") == 0 and ("q" in parameters or "fq" in parameters)


def _asked_to_wait(reply: requests.Response) -> float:
    if reply.ok:
        return 0
    try:
        return _RETRY_AFTER.parse_retry_after(reply.headers.get("Retry-After", "0"))
    except (InvalidHeader, ValueError, OverflowError):
        return 0
