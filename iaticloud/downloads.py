"""HTTP downloads with limits on time, size and where a third party's address may lead."""

import ipaddress
import socket
import time
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.connectionpool import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.exceptions import HTTPError
from urllib3.util import Retry

from iaticloud.errors import DownloadFailed, SourceDown

USER_AGENT = "iaticloud/0.1"
REDIRECTS = 10
CONNECT_SECONDS = 15
SILENCE_SECONDS = 60
RETRY = Retry(
    total=3,
    backoff_factor=1,
    status_forcelist=(429, 500, 502, 503, 504),
    raise_on_status=False,
    retry_after_max=60,
    redirect=False,
)


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower()


def download(
    url: str,
    *,
    max_bytes: int,
    max_seconds: float = 900,
    trusted: Collection[str] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Iterator[bytes]:
    """The body, in pieces. Busy and failing servers are retried a few times, honouring Retry-After.

    For an address that came from a third party, pass `trusted`: every hop must then be a public address, or share
    its origin with one of those URLs.
    """
    deadline = time.monotonic() + max_seconds
    shown = url
    try:
        shown = origin(url) + urlsplit(url).path
        with requests.Session() as session, _follow(session, url, trusted, headers or {}) as reply:
            if reply.status_code != 200:
                temporary = reply.status_code in (403, 408, 429) or reply.status_code >= 500
                raise (SourceDown if temporary else DownloadFailed)(f"{shown} answered HTTP {reply.status_code}.")
            size = 0
            # read1 returns what has arrived, so that a trickle cannot outlast the deadline.
            for piece in iter(partial(reply.raw.read1, 1 << 20, decode_content=True), b""):
                size += len(piece)
                if size > max_bytes:
                    raise DownloadFailed(f"{shown} is larger than the limit of {max_bytes >> 20} MB.")
                if time.monotonic() > deadline:
                    raise SourceDown(f"{shown} took longer than the limit of {max_seconds:g} s.")
                yield piece
    except ValueError:
        raise DownloadFailed(f"{shown} is not a valid address.") from None
    except (requests.RequestException, HTTPError) as error:
        raise SourceDown(f"{shown} could not be downloaded ({type(error).__name__}).") from error


def _follow(
    session: requests.Session, url: str, trusted: Collection[str] | None, headers: Mapping[str, str]
) -> requests.Response:
    first_origin = origin(url)
    for _ in range(REDIRECTS):
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise DownloadFailed(f"Only http and https addresses are downloaded, not {url[:200]!r}.")
        adapter = HTTPAdapter(max_retries=RETRY)
        if trusted is not None and origin(url) not in map(origin, trusted):
            if requests.utils.get_environ_proxies(url).get(parts.scheme):
                _public_address(parts.hostname or "")
            adapter.poolmanager.pool_classes_by_scheme = {"http": _PublicPool, "https": _PublicTlsPool}
        session.mount(f"{parts.scheme}://", adapter)
        # Sent through the adapter itself: a session would read a redirect's whole body, whatever its size.
        own_headers = headers if origin(url) == first_origin else {}
        request = session.prepare_request(requests.Request("GET", url, {"User-Agent": USER_AGENT, **own_headers}))
        options: Any = session.merge_environment_settings(url, {}, True, None, None)
        reply = adapter.send(request, timeout=(CONNECT_SECONDS, SILENCE_SECONDS), **options)
        if not reply.is_redirect:
            return reply
        reply.close()
        url = urljoin(url, reply.headers["location"])
    raise DownloadFailed(f"{first_origin} redirected more than {REDIRECTS} times.")


def _public_address(host: str) -> str:
    try:
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except socket.gaierror:
        raise SourceDown(f"The host {host} was not found.") from None
    if not all(ipaddress.ip_address(address).is_global for address in addresses):
        raise DownloadFailed(f"{host} is a private or loopback address, which a feed may not lead to.")
    return addresses[0]


class _PublicOnly:
    """Connects to the very address that was checked, so that a second DNS answer cannot slip in."""

    host: str
    port: int
    timeout: Any

    def _new_conn(self) -> socket.socket:
        return socket.create_connection((_public_address(self.host), self.port), self.timeout)


class _PublicPool(HTTPConnectionPool):
    ConnectionCls = type("PublicConnection", (_PublicOnly, HTTPConnection), {})


class _PublicTlsPool(HTTPSConnectionPool):
    ConnectionCls = type("PublicTlsConnection", (_PublicOnly, HTTPSConnection), {})
