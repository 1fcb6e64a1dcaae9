"""HTTP to Solr. Unlike pysolr, it tells an outage from a refusal and takes bodies that are already JSON."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit

import orjson
import urllib3

from solr.connections import new_pool
from solr.errors import SolrError, SolrRejected, SolrUnavailable
from solr.fields import Document

Parameters = Mapping[str, Any] | Sequence[tuple[str, Any]]

PATIENCE_SECONDS = 600
IDS_PER_DELETE = 10_000


class SolrSilent(SolrUnavailable):
    """Solr took the request, and did not answer within the time that the caller allowed."""


class ReplyTooLarge(SolrError):
    """The reply is longer than the caller allowed."""


class Solr:
    """One SolrCloud cluster. `urls` are its nodes, tried in turn; a login in an address is sent, and never shown.

    Methods take a core's alias, or a collection's name, without the prefix.
    """

    def __init__(self, urls: Sequence[str], prefix: str = "", shards: int = 1, replicas: int = 1) -> None:
        self.prefix = prefix
        self.shards = shards
        self.replicas = replicas
        self.nodes: list[str] = []
        self.login_headers: dict[str, str] = {}
        for url in urls:
            parts = urlsplit(url)
            self.nodes.append(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/') or '/solr'}")
            if parts.username:
                login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
                self.login_headers = urllib3.make_headers(basic_auth=login)
        self._pools: dict[int, urllib3.PoolManager] = {}
        self._lock = threading.Lock()

    def _pool(self) -> urllib3.PoolManager:
        # A forked worker must not share its parent's sockets.
        process = os.getpid()
        if process not in self._pools:
            self._pools[process] = new_pool()
        return self._pools[process]

    def send(
        self,
        path: str,
        body: bytes | None = None,
        content_type: str = "application/json",
        *,
        seconds: float | None = None,
        most_bytes: int | None = None,
    ) -> bytes:
        """Returns the body of the reply from the first node that gives one.

        A request that outlasts `seconds` is not sent to another node, which it would only burden too.
        """
        method = "GET" if body is None else "POST"
        options: dict[str, Any] = {
            "body": body,
            "headers": {**self.login_headers, "Content-Type": content_type},
            "timeout": PATIENCE_SECONDS if seconds is None else seconds,
            "preload_content": False,
        }
        outage = ""
        for node in list(self.nodes):
            try:
                reply = self._pool().request(method, node + path, **options)
                data = _read(reply, most_bytes)
            except urllib3.exceptions.HTTPError as error:
                outage = f"Solr did not answer ({type(error).__name__})"
                if seconds is not None and isinstance(error, urllib3.exceptions.ReadTimeoutError):
                    self._try_last(node)
                    raise SolrSilent(outage) from error
            else:
                if reply.status < 300:
                    return data
                message = _error_message(data) or reply.reason or "no explanation given"
                if reply.status < 500 and reply.status not in (404, 429):
                    raise SolrRejected(message, reply.status)
                outage = f"Solr answered {reply.status}: {message}"
                if reply.status == 500:
                    raise SolrUnavailable(outage)
            self._try_last(node)
        raise SolrUnavailable(outage)

    def _try_last(self, node: str) -> None:
        with self._lock:
            self.nodes = [*(other for other in self.nodes if other != node), node]

    def admin(self, handler: str, body: bytes | None = None, /, **parameters: Any) -> Document:
        """Returns the reply of one of Solr's admin handlers, such as `collections`."""
        return orjson.loads(self.send(f"/admin/{handler}?{urlencode(parameters)}", body, "application/octet-stream"))

    def cluster_status(self, **parameters: Any) -> Document:
        """Returns the cluster's live nodes and its collections, with their shards and replicas."""
        return self.admin("collections", action="CLUSTERSTATUS", **parameters)["cluster"]

    def select(self, core: str, parameters: Parameters) -> Document:
        """Returns the reply to a query."""
        return orjson.loads(self.select_bytes(core, parameters))

    def select_bytes(self, core: str, parameters: Parameters, **limits: Any) -> bytes:
        """Returns the reply to a query as Solr sent it. `limits` are those of `send`."""
        body = urlencode(parameters, doseq=True).encode()
        return self.send(f"/{self.prefix}{core}/select", body, "application/x-www-form-urlencoded", **limits)

    def count(self, core: str, query: str = "*:*") -> int:
        """Returns the number of documents that match the query."""
        return int(self.select(core, {"q": query, "rows": 0})["response"]["numFound"])

    def pages(self, core: str, parameters: Mapping[str, Any], size: int = 2000) -> Iterator[list[Document]]:
        """Yields every match, a page at a time, by cursor. A `sort` must end with the id."""
        cursor = "*"
        while True:
            reply = self.select(core, {"q": "*:*", "sort": "id asc", **parameters, "rows": size, "cursorMark": cursor})
            if documents := reply["response"]["docs"]:
                yield documents
            if len(documents) < size:
                return
            cursor = reply["nextCursorMark"]

    def update(self, core: str, body: bytes, overwrite: bool = True) -> None:
        """Sends documents or a command, as JSON, to the core's update handler."""
        path = f"/{self.prefix}{core}/update"
        self.send(path if overwrite else f"{path}?overwrite=false", body)

    def delete(self, core: str, ids: Iterable[str]) -> None:
        """Deletes documents by id. Readers see them until the next commit."""
        listed = list(ids)
        for start in range(0, len(listed), IDS_PER_DELETE):
            self.update(core, orjson.dumps({"delete": listed[start : start + IDS_PER_DELETE]}))

    def delete_matching(self, core: str, query: str) -> None:
        """Deletes the documents that match the query. Readers see them until the next commit."""
        self.update(core, orjson.dumps({"delete": {"query": query}}))

    def commit(self, *cores: str) -> None:
        """Show readers what the cores have been sent. Each core does so at its own moment."""
        self._update_all(cores, b'{"commit":{}}')

    def flush(self, *cores: str) -> None:
        """Do the slow part of a commit, the writing to disk, and show readers nothing yet."""
        self._update_all(cores, b'{"commit":{"openSearcher":false}}')

    def _update_all(self, cores: Sequence[str], body: bytes) -> None:
        with ThreadPoolExecutor(len(cores)) as threads:
            list(threads.map(lambda core: self.update(core, body), cores))


def _read(reply: urllib3.BaseHTTPResponse, most_bytes: int | None) -> bytes:
    if most_bytes is None:
        return reply.read()
    parts, size = [], 0
    for part in reply.stream(1 << 18):
        parts.append(part)
        size += len(part)
        if size > most_bytes:
            reply.close()
            reply.release_conn()
            raise ReplyTooLarge(f"Solr's reply is longer than {most_bytes} bytes")
    return b"".join(parts)


def _error_message(data: bytes) -> str:
    try:
        error = orjson.loads(data)["error"]
        return str(error.get("msg") or error.get("trace", "").partition("\n")[0])
    except (orjson.JSONDecodeError, KeyError):
        return ""


def quoted(value: str) -> str:
    """Returns any text as one literal term or phrase of a query."""
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
