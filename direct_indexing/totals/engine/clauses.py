"""A filter's values as queries on the flow core, and which values the index holds."""

from collections.abc import Iterable, Sequence

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.search import asking
from direct_indexing.standard.identifiers import plain_identifier, plain_text
from direct_indexing.totals.dimensions import DIMENSIONS, is_sector_group, sector_prefix
from solr.client import quoted


def any_of(dimension: str, values: Iterable[str]) -> str:
    """A query for the flow rows that have one of the values, which `filter_values.checked` has returned."""
    return " OR ".join(_clause(dimension, value) for value in values)


def spellings(value: str) -> list[str]:
    """The forms in which the index may hold a value: codes and references in capitals, and names as published."""
    return list(dict.fromkeys((value, plain_text(value), plain_identifier(value).upper())))


def with_money(dimension: str, values: Sequence[str]) -> set[str]:
    """Those of the values that some flow row has, whether or not it counts."""
    return _matching("flow", {value: _clause(dimension, value) for value in values})


def is_named_by_an_activity(fields: Sequence[str], value: str) -> bool:
    """Whether an activity has the value in one of these fields, though it may have no money under it."""
    query = " OR ".join(f"{field}:{quoted(each)}" for field in fields for each in spellings(value))
    return bool(fields and _matching("activity", {value: query}))


def held_values(dimension: str) -> list[str]:
    """Every value that the flow rows have."""
    return list(asking.value_counts("flow", dimension))


def _matching(core: str, queries: dict[str, str]) -> set[str]:
    """The keys of the queries that match a document."""
    if not queries:
        return set()
    wanted = {f"value{place}": {"type": "query", "q": query} for place, query in enumerate(queries.values())}
    found = asking.facets(core, (), wanted)
    return {key for key, name in zip(queries, wanted, strict=True) if found.get(name, {}).get("count")}


def _clause(dimension: str, value: str) -> str:
    if value == UNSPECIFIED:
        if dimension in ("country", "sector", "sector_group"):
            return f"{dimension.removesuffix('_group')}:{UNSPECIFIED}"
        return f"(*:* -{dimension}:*)"
    if dimension == "humanitarian":
        return f"humanitarian:{value}"
    if dimension == "year":
        first, _, last = value.partition("-")
        return f"year:[{first} TO {last or first}]"
    if dimension == "quarter":
        year, _, quarter = value.rpartition("-")
        return f"quarter:{year or '*'}\\-{quarter}"
    if dimension == "sector_group":
        return f"sector:{value}*"
    if dimension == "sector" and is_sector_group(value):
        return f"sector:{sector_prefix(value)}*"
    if DIMENSIONS[dimension].is_organisation:
        return f"{dimension}:({' OR '.join(map(quoted, directory.current().keys_meant(value)))})"
    return f"{dimension}:({' OR '.join(map(quoted, spellings(value)))})"
