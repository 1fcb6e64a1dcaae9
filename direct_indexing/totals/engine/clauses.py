"""Which values the index holds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from direct_indexing.money import parties
from direct_indexing.search import asking
from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.engine import conditions, tables
from iaticloud.remembering import remembered_for_one_state
from solr.client import quoted


class Activity(NamedTuple):
    identifier: str  # as published
    title: str


def activities(identifiers: Iterable[str]) -> dict[str, Activity]:
    """The activity behind each of the identifiers that has one, whatever its case and spacing."""
    wanted = tables.given_table(((each, parties.folded(each)) for each in identifiers), typed="string", folded="string")
    sql = """
        SELECT DISTINCT ON (typed) typed, iati_identifier, title FROM wanted JOIN activities ON identifier = folded
        ORDER BY typed, duplicate NULLS FIRST
    """
    return {typed: Activity(*described) for typed, *described in tables.current().rows(sql, {"wanted": wanted})}


def with_money(dimension: str, values: Sequence[str]) -> set[str]:
    """Those of the values that some flow row has, whether or not it counts."""
    if not values:
        return set()
    held = _held(tables.current(), dimension)
    return {value for value in values if not held.isdisjoint(conditions.held_forms(dimension, value))}


def is_named_by_an_activity(fields: Sequence[str], value: str) -> bool:
    """Whether an activity has the value in one of these fields, though it may have no money under it."""
    if not fields:
        return False
    query = " OR ".join(f"{field}:{quoted(each)}" for field in fields for each in conditions.spellings(value))
    return bool(asking.facets("activity", (), {"named": {"type": "query", "q": query}}).get("named", {}).get("count"))


def held_values(dimension: str) -> list[str]:
    """Every value that the flow rows have."""
    return sorted(_held(tables.current(), dimension))


@remembered_for_one_state(latest=len(DIMENSIONS))
def _held(published: tables.Tables, dimension: str) -> frozenset[str]:
    sql = f"SELECT DISTINCT {conditions.code(dimension, conditions.source(dimension))} FROM flows"
    if dimension == "funder":
        # The first funder of a chain may have no rows that name it so.
        sql += " UNION SELECT reporting_org FROM activities UNION SELECT unnest(sources) FROM activities"
    return frozenset(str(value) for (value,) in published.rows(sql) if value is not None)
