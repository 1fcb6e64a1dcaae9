"""Which parts of the installation work. The answer comes within `PATIENCE_SECONDS`, even if a part hangs."""

import ssl
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any

import pysolr
import requests
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from iaticloud import registry
from iaticloud.search import get_solr
from iaticloud.stack import heartbeats
from solr.client import PATIENCE_SECONDS as SOLR_PATIENCE_SECONDS
from solr.client import Solr
from solr.errors import SolrError

PATIENCE_SECONDS = 2
PARTS = ("database", "solr", "cores", "redis", *heartbeats.PARTS)
STATES = {True: "up", False: "down", None: "unknown"}

_asked: dict[Callable[[], Any], Future[Any]] = {}
_asking = threading.Lock()


def promptly(*probes: Callable[[], Any]) -> list[Any]:
    """Returns each probe's answer, or None if it is late. Callers share one that is under way, so none pile up."""
    with _asking:
        for probe in probes:
            if probe not in _asked or _asked[probe].done():
                _asked[probe] = Future()
                threading.Thread(target=_answer, args=(probe, _asked[probe]), daemon=True).start()
        futures = [_asked[probe] for probe in probes]
    wait(futures, PATIENCE_SECONDS)
    return [future.result() if future.done() else None for future in futures]


def _answer(probe: Callable[[], Any], future: Future[Any]) -> None:
    try:
        future.set_result(probe())
    except (DatabaseError, SolrError):
        future.set_result(None)
    except Exception as error:
        future.set_exception(error)


def parts() -> dict[str, bool | None]:
    """Returns whether each part is up, or None where that cannot be known because Solr or Redis is down."""
    database, cores, notes = promptly(_database_answers, _cores_are_active, heartbeats.notes)
    up = {"database": bool(database), "solr": cores is not None, "cores": cores, "redis": notes is not None}
    return up | {part: notes and bool(notes[part]) for part in heartbeats.PARTS}


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        return True
    finally:
        connection.close()


def _cores_are_active() -> bool:
    solr = get_solr()
    cluster = solr.cluster_status()

    def serves(shard: dict[str, Any]) -> bool:
        replicas = shard["replicas"].values()
        return any(each["state"] == "active" and each["node_name"] in cluster["live_nodes"] for each in replicas)

    active = {
        alias
        for collection in cluster["collections"].values()
        if all(map(serves, collection["shards"].values()))
        for alias in collection.get("aliases", ())
    }
    names = [solr.prefix + core for core in registry.cores()]
    return active.issuperset(names) and _cores_answer(solr, names)


def _cores_answer(solr: Solr, names: list[str]) -> bool:
    """After a crash, a replica is still listed as active until its core has begun to load."""
    node = solr.nodes[0]  # the one that has just answered
    trusted = ssl.get_default_verify_paths()
    with requests.Session() as session:
        # As our own client does: past any proxy, and trusting the system's certificates.
        session.trust_env, session.verify = False, trusted.cafile or trusted.capath or True
        session.headers.update(solr.login_headers)
        try:
            for name in names:
                pysolr.Solr(f"{node}/{name}", timeout=SOLR_PATIENCE_SECONDS, session=session).search('id:""', rows=0)
        except (pysolr.SolrError, requests.RequestException):
            return False
    return True


def report(wanted: Sequence[str] = ()) -> dict[str, Any]:
    """Returns the state of the wanted parts, or of all of them, as `/health` shows it."""
    every = parts()
    up = {name: every.get(name, False) for name in wanted or every}
    return {"ok": all(up.values()), "down": [name for name in up if up[name] is False], "parts": up}


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Answers `/health`, with status 503 unless every part that was asked for is up."""
    answer = report(request.GET.getlist("part"))
    return JsonResponse(answer, status=200 if answer["ok"] else 503)
