"""Selects the documents of one core by a query on another."""

import secrets
import time
from functools import lru_cache

from solr.client import Solr, quoted
from solr.fields import CATCH_ALL

SECONDS_TO_TRUST_LAYOUT = 5


def join(solr: Solr, from_core: str, from_field: str, to_field: str, query: str, operator: str = "OR") -> str:
    """Returns a filter for documents whose `to_field` equals the `from_field` of a match of `query` in `from_core`.

    Both fields are codes, and `to_field` is indexed. The result is one clause, so it can be part of a larger query.
    `query` is trusted: a client's text must be translated first. The result serves one answer: a cluster may
    remember its matches, whatever is committed later.
    """
    if solr.shards == 1 and _is_local(solr, from_core, int(time.monotonic() / SECONDS_TO_TRUST_LAYOUT)):
        # Solr caches this under the other core's real name and searcher, so a commit or an alias move renews it.
        method = "score=none"
    else:
        # This one is cached by age alone, so each is made to differ from all before it. Not with ttl=0: such a query is
        # unequal to itself, which Solr takes for a negation, and it then counts the documents that do not match.
        method = f"method=crossCollection once={secrets.token_hex(8)}"
    inner = f"{{!lucene df={CATCH_ALL} q.op={operator}}}{query}"
    source = f"fromIndex={solr.prefix}{from_core} from={from_field} to={to_field}"
    return "_query_:" + quoted(f"{{!join {method} {source} v={quoted(inner)}}}")


@lru_cache(maxsize=32)
def _is_local(solr: Solr, core: str, period: int) -> bool:
    """Whether every document of the core is beside every other core, which Solr's plain join needs."""
    cluster = solr.cluster_status(collection=solr.prefix + core)
    shards = [shard for collection in cluster["collections"].values() for shard in collection["shards"].values()]
    return len(cluster["live_nodes"]) == len(shards) == len(shards[0]["replicas"]) == 1
