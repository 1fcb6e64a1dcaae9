"""Parents and children, across files. A link counts if either side's winning copy declares it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Q

from direct_indexing.ledger import content
from direct_indexing.models import Entry, Link
from direct_indexing.money import shares
from direct_indexing.money.accounts import Family, budgeted_periods
from iaticloud.database import chunks

Graph = dict[str, set[str]]

# How far below an activity a budget can stand in for its own. Real hierarchies have up to four levels.
GENERATIONS = 8


def mark_ancestors() -> None:
    """Whoever sums a pending activity, or is named as its parent, must be written again too."""
    pending = Entry.objects.filter(pending=True)
    links = Link.objects.filter(Q(child__in=pending.values("identity")) | Q(entry__in=pending.values("key")))
    while Entry.objects.filter(pending=False, identity__in=links.values("parent")).update(pending=True):
        pass


def reachable(graph: Graph, start: str, steps: int | None = None) -> set[str]:
    found: set[str] = set()
    frontier = {start}
    while frontier and steps != 0:
        frontier = {other for identity in frontier for other in graph.get(identity, ())} - found
        found |= frontier
        steps = steps and steps - 1
    return found


class Families:
    """Of one batch of entries."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._children: Graph = defaultdict(set)
        self._parents: Graph = defaultdict(set)
        self._winners: dict[str, tuple[str, int, bool]] = {}
        asked: set[str] = set()
        frontier = {entry.identity for entry in entries}
        while frontier:
            asked |= frontier
            frontier = self._load_children(frontier) - asked

    def _load_children(self, parents: Iterable[str]) -> set[str]:
        valid = Link.objects.filter(entry__duplicate=False, entry__removed=False)
        links = {
            link for chunk in chunks(parents) for link in valid.filter(parent__in=chunk).values_list("parent", "child")
        }
        for chunk in chunks({child for _, child in links}):
            winners = Entry.objects.filter(identity__in=chunk, duplicate=False, removed=False)
            for identity, key, budgets, secondary in winners.values_list("identity", "key", "budgets", "secondary"):
                self._winners[identity] = key, budgets, secondary
        found = set()
        for parent, child in links:
            if child in self._winners:
                self._children[parent].add(child)
                self._parents[child].add(parent)
                found.add(child)
        return found

    def of(self, entry: Entry) -> Family:
        if not (children := sorted(self._children.get(entry.identity, ()))):
            return Family()
        covering = set()
        if entry.budgets:
            # In a cycle each would give way to the other, and no budget would be left.
            descendants = reachable(self._children, entry.identity, GENERATIONS) - reachable(
                self._parents, entry.identity
            )
            # Totals leave secondary reporters out, so their budgets cannot stand in for this one.
            covering = {
                key
                for key, budgets, secondary in map(self._winners.__getitem__, descendants)
                if budgets and (entry.secondary or not secondary)
            }
        keys = [self._winners[child][0] for child in children]
        records = dict(content.records({*keys, *covering}))
        periods = shares.merged(period for key in covering for period in budgeted_periods(records[key]))
        return Family([records[key] for key in keys], periods)
