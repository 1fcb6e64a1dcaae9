"""Rewrites JSON facets that Solr would only estimate across shards, so that they answer as on one."""

import re
from typing import Any

from iaticloud.errors import Refused
from solr.fields import Document

# By default each shard sends little more than its own top values, and misses one that is large only in the sum.
SPARE_VALUES = 20_000
# For a facet with facets in it, each of whose values costs the shard a search.
SPARE_OUTER_VALUES = 300
_UNIQUE, _BUCKETS = "__unique_", "__buckets_"


def exact(block: Document) -> Document:
    """Returns the facets with their distinct values listed, for `restore` to count."""
    written: Document = {}
    for label, facet in block.items():
        if label.startswith((_UNIQUE, _BUCKETS)):
            raise Refused(f"The label {label[:60]} is reserved.")
        if isinstance(facet, str):
            if field := _counted_field(facet):
                written[_UNIQUE + label] = _every_value({"field": field})
            else:
                written[label] = facet
            continue
        inner = facet.get("facet", {})
        written[label] = dict(facet)
        if inner:
            written[label]["facet"] = exact(inner)
        if facet["type"] == "terms":
            for order in facet.keys() & {"sort", "prelim_sort"}:
                if _counted_field(str(inner.get(facet[order].strip().partition(" ")[0]))):
                    raise Refused("On this sharded index, facets cannot be sorted by unique(). hll() estimates it.")
            is_outer = any(isinstance(each, dict) for each in written[label].get("facet", {}).values())
            written[label]["overrequest"] = spare_values(is_outer)
            if facet.get("numBuckets"):
                written[_BUCKETS + label] = _every_value(facet)
    return written


def spare_values(is_outer: bool) -> int:
    """Returns how many values beyond the limit each shard is asked for. An outer facet has others inside it."""
    return SPARE_OUTER_VALUES if is_outer else SPARE_VALUES


def restore(reply: Any) -> None:
    """Replaces the lists that `exact` asked for by their lengths, in place."""
    if isinstance(reply, list):
        for each in reply:
            restore(each)
    elif isinstance(reply, dict):
        for label in list(reply):
            if label.startswith(_UNIQUE):
                reply[label.removeprefix(_UNIQUE)] = len(reply.pop(label)["buckets"])
            elif label.startswith(_BUCKETS):
                reply[label.removeprefix(_BUCKETS)]["numBuckets"] = len(reply.pop(label)["buckets"])
            else:
                restore(reply[label])


def _counted_field(figure: str) -> str:
    if match := re.fullmatch(r"unique\((\w+)\)", figure):
        return match[1]
    return ""


def _every_value(facet: Document) -> Document:
    kept = {name: facet[name] for name in facet.keys() & {"field", "prefix", "domain"}}
    return kept | {"type": "terms", "limit": -1, "sort": "index"}
