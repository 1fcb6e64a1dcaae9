"""Parents and children, across files. A link counts if either side's winning copy declares it."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import connection

from direct_indexing.ledger import content
from direct_indexing.models import Entry, Link
from direct_indexing.money import shares
from direct_indexing.money.accounts import Family
from direct_indexing.money.budgets import budgeted_periods
from direct_indexing.money.graphs import Graph, cycles, reachable

# How far below an activity a budget can stand in for its own. Real hierarchies have up to four levels.
GENERATIONS = 8

# The walk goes to any depth, because a cycle may be of any length. The ORM would need a query for each level.
_ENTRIES, _LINKS = Entry._meta.db_table, Link._meta.db_table
_DESCENDANTS = f"""
    WITH RECURSIVE below(identity) AS (
        SELECT parent FROM {_LINKS} WHERE parent IN ({{}})
        UNION SELECT child FROM below JOIN {_LINKS} ON parent = below.identity
    )
    SELECT link.parent, link.child, winner."key", winner.budgets,
        winner.secondary OR winner.republished OR winner.excluded
    FROM {_LINKS} link
    JOIN {_ENTRIES} declarer ON declarer."key" = link.entry_id AND NOT declarer.duplicate AND NOT declarer.removed
    JOIN {_ENTRIES} winner ON winner.identity = link.child AND NOT winner.duplicate AND NOT winner.removed
    WHERE link.parent IN (SELECT identity FROM below)
"""
# Postgres expects a recursive query to find far more than it does, and would read both tables whole for each batch.
BY_INDEX = {"postgresql": "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off;"}


def _links_below(identities: list[str]) -> list[tuple[str, str, str, int, bool]]:
    """Each link's parent and child, with the child's winning copy: its key, budgets, and whether totals omit it."""
    if not identities:
        return []
    query = _DESCENDANTS.format(", ".join(["%s"] * len(identities)))
    with connection.cursor() as cursor:
        cursor.execute(BY_INDEX.get(connection.vendor, "") + query, identities)
        return cursor.fetchall()


class Families:
    """The descendants of one batch of entries, fetched in one query."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._children: Graph = defaultdict(set)
        self._winners: dict[str, tuple[str, int, bool]] = {}
        for parent, child, key, budgets, left_out in _links_below([entry.identity for entry in entries]):
            self._children[parent].add(child)
            self._winners[child] = key, budgets, left_out
        self._cycles = cycles(self._children)

    def of(self, entry: Entry) -> Family:
        """Returns the records of the entry's children, and the periods for which its descendants have budgets."""
        if entry.identity not in self._children:
            return Family()
        covering = self._covering(entry) if entry.budgets else set()
        keys = [self._winners[child][0] for child in sorted(self._children[entry.identity])]
        records = dict(content.records({*keys, *covering}))
        periods = shares.merged(period for key in covering for period in budgeted_periods(records[key]))
        return Family([records[key] for key in keys], periods)

    def _covering(self, entry: Entry) -> set[str]:
        """The keys of the descendants whose budgets stand in for the entry's."""
        # In a cycle each would give way to the other, and no budget would be left.
        descendants = (
            self._winners[identity]
            for identity in reachable(self._children, entry.identity, GENERATIONS)
            if self._cycles[identity] != self._cycles[entry.identity]
        )
        # Totals leave out secondary reporters and excluded activities, so their budgets cannot stand in for this one.
        return {key for key, budgets, left_out in descendants if budgets and (entry.is_secondary or not left_out)}
