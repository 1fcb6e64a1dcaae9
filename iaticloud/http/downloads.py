"""HTTP downloads with limits on time, size and where a third party's address may lead."""

import ipaddress
import socket
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from string import punctuation
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.connectionpool import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.util import Retry

from iaticloud.errors import DownloadFailed, SourceDown
from iaticloud.http.sessions import CONNECT_SECONDS, SILENCE_SECONDS, failing_as, new_session

REDIRECTS = 10
RETRY = Retry(
    total=3,
    backoff_factor=1,
    status_forcelist=(429, 500, 502, 503, 504),
    raise_on_status=False,
    retry_after_max=60,
    redirect=False,
)


def origin(url: str) -> str:
    """Return the scheme, host and port of an address, without any password."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower()


def download(
    url: str,
    *,
    max_bytes: int,
    max_seconds: float = 900,
    trusted: Collection[str] | None = None,
    headers: Mapping[str, str] | None = None,
    patient: bool = True,
) -> Iterator[bytes]:
    """Yield the body in pieces. Busy and failing servers are retried a few times, honouring Retry-After.

    Unless `patient`, a host that does not answer at all is asked only once.

    For an address that came from a third party, pass `trusted`: every hop must then be a public address, or share
    its origin with one of those URLs.
    """
    started = time.monotonic()
    shown = _without_secrets(url)
    with failing_as(SourceDown, f"{shown} could not be downloaded"), new_session() as session:
        try:
            with _follow(session, url, trusted, headers or {}, patient) as reply:
                if reply.status_code in (403, 408, 429) or reply.status_code >= 500:
                    raise SourceDown(f"{shown} answered HTTP {reply.status_code}.")
                if reply.status_code != 200:
                    raise DownloadFailed(f"{shown} answered HTTP {reply.status_code}.")
                yield from limited_body(reply, shown, max_bytes, max_seconds, started)
        except ValueError:
            raise DownloadFailed(f"{shown} is not a valid address.") from None


def _without_secrets(url: str) -> str:
    with suppress(ValueError):
        return origin(url) + urlsplit(url).path
    return url


def limited_body(
    reply: requests.Response, shown: str, max_bytes: int, max_seconds: float, started: float
) -> Iterator[bytes]:
    """Yield a streamed reply's body in pieces. `shown` names it in errors; `started` is from `time.monotonic`."""
    size = 0
    # read1 returns what has arrived, so that a trickle cannot outlast the deadline.
    for piece in iter(partial(reply.raw.read1, 1 << 20, decode_content=True), b""):
        size += len(piece)
        if size > max_bytes:
            raise DownloadFailed(f"{shown} is larger than the limit of {max_bytes >> 20} MB.")
        if time.monotonic() - started > max_seconds:
            raise SourceDown(f"{shown} took longer than the limit of {max_seconds:g} s.")
        yield piece


def _follow(
    session: requests.Session,
    url: str,
    trusted: Collection[str] | None,
    headers: Mapping[str, str],
    patient: bool,
) -> requests.Response:
    first_origin = origin(url)
    for _ in range(1 + REDIRECTS):
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise DownloadFailed(f"Only http and https addresses are downloaded, not {url[:200]!r}.")
        adapter = HTTPAdapter(max_retries=RETRY if patient else RETRY.new(connect=0, read=0, other=0))
        if trusted is not None and origin(url) not in map(origin, trusted):
            if requests.utils.get_environ_proxies(url).get(parts.scheme):
                _public_addresses(parts.hostname or "")
            adapter.poolmanager.pool_classes_by_scheme = {"http": _PublicPool, "https": _PublicTlsPool}
        session.mount(f"{parts.scheme}://", adapter)
        # Sent through the adapter itself: a session would read a redirect's whole body, whatever its size.
        own_headers = headers if origin(url) == first_origin else {}
        request = session.prepare_request(requests.Request("GET", url, own_headers))
        options: Any = session.merge_environment_settings(url, {}, True, None, None)
        reply = adapter.send(request, timeout=(CONNECT_SECONDS, SILENCE_SECONDS), **options)
        if not reply.is_redirect:
            return reply
        reply.close()
        # File-sharing sites set a cookie on the way to the file.
        session.cookies.update(reply.cookies)
        url = urljoin(url, _redirect_target(reply))
    raise DownloadFailed(f"{first_origin} redirected more than {REDIRECTS} times.")


def _redirect_target(reply: requests.Response) -> str:
    """Its bytes, percent-encoded as they came: servers write a file's name in UTF-8 or in Latin-1."""
    return quote(reply.headers["location"], safe=punctuation, encoding="latin-1")


def _public_addresses(host: str) -> list[str]:
    try:
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except socket.gaierror:
        raise SourceDown(f"The host {host} was not found.") from None
    if not all(ipaddress.ip_address(address).is_global for address in addresses):
        raise DownloadFailed(f"{host} is a private or loopback address, which a feed may not lead to.")
    return addresses


class _PublicOnly:
    """Connects to the very addresses that were checked, so that a second DNS answer cannot slip in."""

    host: str
    port: int
    timeout: Any

    def _new_conn(self) -> socket.socket:
        *others, last = _public_addresses(self.host)
        for address in others:
            with suppress(OSError):
                return socket.create_connection((address, self.port), self.timeout)
        return socket.create_connection((last, self.port), self.timeout)


class _PublicPool(HTTPConnectionPool):
    ConnectionCls = type("PublicConnection", (_PublicOnly, HTTPConnection), {})


class _PublicTlsPool(HTTPSConnectionPool):
    ConnectionCls = type("PublicTlsConnection", (_PublicOnly, HTTPSConnection), {})
