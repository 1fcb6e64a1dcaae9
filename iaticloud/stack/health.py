"""Which parts of the installation work. The answer comes within `PATIENCE_SECONDS`, even if a part hangs."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from iaticloud import registry
from iaticloud.search import get_solr
from iaticloud.stack import heartbeats
from solr.errors import SolrError

PATIENCE_SECONDS = 2
PARTS = ("database", "solr", "cores", "redis", *heartbeats.PARTS)
STATES = {True: "up", False: "down", None: "unknown"}

_asked: dict[Callable[[], Any], Future[Any]] = {}
_asking = threading.Lock()


def promptly(*probes: Callable[[], Any]) -> list[Any]:
    """Each probe's answer, or None if it takes too long. Callers share one that is under way, so none pile up."""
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
    """Whether each part is up. None where that cannot be known, because Solr or Redis is down."""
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
    cluster = solr.admin("collections", action="CLUSTERSTATUS")["cluster"]

    def serves(shard: dict[str, Any]) -> bool:
        replicas = shard["replicas"].values()
        return any(each["state"] == "active" and each["node_name"] in cluster["live_nodes"] for each in replicas)

    active = {
        alias
        for collection in cluster["collections"].values()
        if all(map(serves, collection["shards"].values()))
        for alias in collection.get("aliases", ())
    }
    return all(solr.prefix + core in active and _answers(core) for core in registry.cores())


def _answers(core: str) -> bool:
    """After a crash, a replica is still listed as active until its core has begun to load."""
    try:
        get_solr().count(core, 'id:""')
    except SolrError:
        return False
    return True


def report(wanted: Sequence[str] = ()) -> dict[str, Any]:
    """Of the wanted parts, or of all."""
    every = parts()
    up = {name: every.get(name, False) for name in wanted or every}
    return {"ok": all(up.values()), "down": [name for name in up if up[name] is False], "parts": up}


@never_cache
def health(request: HttpRequest) -> JsonResponse:
    answer = report(request.GET.getlist("part"))
    return JsonResponse(answer, status=200 if answer["ok"] else 503)
