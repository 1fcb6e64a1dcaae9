"""Each core's name is an alias of a collection named `<core>_<schema version>_<token>`."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from re import escape, fullmatch

from solr import schema
from solr.client import Solr
from solr.errors import SolrError, SolrRejected
from solr.fields import Core


def aliases(solr: Solr) -> dict[str, str]:
    """Returns the collection that each core's name points to."""
    listed = solr.admin("collections", action="LISTALIASES")["aliases"]
    return {
        alias.removeprefix(solr.prefix): collection.removeprefix(solr.prefix)
        for alias, collection in listed.items()
        if alias.startswith(solr.prefix)
    }


def missing(solr: Solr, cores: Iterable[Core]) -> list[Core]:
    """Returns the cores that do not exist."""
    existing = aliases(solr)
    return [core for core in cores if core.name not in existing]


def outdated(solr: Solr, cores: Iterable[Core]) -> list[Core]:
    """Returns the cores that were built with another schema than today's."""
    existing = aliases(solr)
    present = [core for core in cores if core.name in existing]
    return [core for core in present if not existing[core.name].startswith(_collection_name(core))]


def ensure(solr: Solr, cores: Iterable[Core]) -> list[Core]:
    """Create the cores that do not exist, empty, and return them."""
    absent = missing(solr, cores)

    def create(core: Core) -> str:
        # A fixed token: two processes that race to create a core end up with the same collection.
        name = _collection_name(core, "first")
        with suppress(SolrRejected):
            return _create(solr, core, name)
        if name in _collections(solr):
            if not _is_half_made(solr, name):
                return name
            solr.admin("collections", action="DELETE", name=solr.prefix + name)
        return _create(solr, core, name)

    with ThreadPoolExecutor(8) as threads:
        for core, collection in zip(absent, threads.map(create, absent), strict=True):
            _point(solr, core, collection)
    return absent


@contextmanager
def staging(
    solr: Solr, cores: Sequence[Core], swapping: Callable[[], AbstractContextManager[None]] = nullcontext
) -> Iterator[dict[str, str]]:
    """Yields empty collections beside the live ones, by core: swapped in on success, dropped on any error.

    The caller commits and checks them, and makes sure that only one rebuild of a core runs at a time. The aliases
    move one by one, within `swapping`.
    """
    drop_unused(solr, cores)
    token = secrets.token_hex(4)
    staged = {core.name: _collection_name(core, token) for core in cores}
    try:
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(lambda core: _create(solr, core, staged[core.name]), cores))
        yield staged
        with swapping():
            for core in cores:
                _point(solr, core, staged[core.name])
    finally:
        # After an outage the next rebuild drops them.
        with suppress(SolrError):
            drop_unused(solr, cores)


def drop_unused(solr: Solr, cores: Sequence[Core]) -> None:
    """Deletes the cores' collections that no alias points to."""
    live = set(aliases(solr).values())
    for name in _collections(solr):
        if name not in live and any(fullmatch(rf"{escape(core.name)}_[0-9a-f]{{8}}_\w+", name) for core in cores):
            solr.admin("collections", action="DELETE", name=solr.prefix + name)


def sizes(solr: Solr) -> dict[str, int]:
    """Returns the bytes on disk by core, counting each shard's leader."""

    def size(collection: str) -> int:
        name = solr.prefix + collection
        status = solr.admin("collections", action="COLSTATUS", collection=name, segments="true")
        leaders = [shard.get("leader", {}) for shard in status[name]["shards"].values()]
        segments = [leader.get("segInfos", {}).get("segments", {}) for leader in leaders]
        return sum(segment["sizeInBytes"] for shard in segments for segment in shard.values())

    return {core: size(collection) for core, collection in aliases(solr).items()}


def _collection_name(core: Core, token: str = "") -> str:
    return f"{core.name}_{schema.version(core)}_{token}"


def _collections(solr: Solr) -> list[str]:
    listed = solr.admin("collections", action="LIST")["collections"]
    return [name.removeprefix(solr.prefix) for name in listed if name.startswith(solr.prefix)]


def _is_half_made(solr: Solr, name: str) -> bool:
    """Solr was stopped while creating it. It takes one order for a collection at a time, so nobody is still at it."""
    collection = solr.cluster_status(collection=solr.prefix + name)["collections"][solr.prefix + name]
    states = [{replica["state"] for replica in shard["replicas"].values()} for shard in collection["shards"].values()]
    return not collection.get("aliases") and not (states and all("active" in each for each in states))


def _create(solr: Solr, core: Core, name: str) -> str:
    config = f"iaticloud_{core.name}_{schema.version(core)}"
    if config not in solr.admin("configs", action="LIST")["configSets"]:
        solr.admin("configs", schema.config_archive(core), action="UPLOAD", name=config, overwrite="true")
    properties = schema.DISTRIBUTED if solr.shards * solr.replicas > 1 else {}
    solr.admin(
        "collections",
        action="CREATE",
        name=solr.prefix + name,
        numShards=solr.shards,
        replicationFactor=solr.replicas,
        waitForFinalState="true",
        **{"collection.configName": config},
        **{f"property.{key}": value for key, value in properties.items()},
    )
    return name


def _point(solr: Solr, core: Core, collection: str) -> None:
    solr.admin("collections", action="CREATEALIAS", name=solr.prefix + core.name, collections=solr.prefix + collection)
