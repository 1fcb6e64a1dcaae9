"""How much of the money paid along links between activities is reported again by its receivers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter
from math import fsum
from typing import TypeVar

from direct_indexing.money.graphs import cycles

Activity = TypeVar("Activity")
Pair = tuple[str, str]  # a payer and a receiver


def passed_on(paid: Mapping[Pair, float], spent: Mapping[str, float]) -> dict[Pair, float]:
    """For each link, the smaller of what was paid and what the receiver spent. Several payers share in proportion."""
    links = {pair: amount for pair, amount in paid.items() if amount > 0}
    receipts = defaultdict(list)
    for (_, receiver), amount in links.items():
        receipts[receiver].append(amount)
    shares = {receiver: min(1, max(0, spent.get(receiver, 0)) / fsum(each)) for receiver, each in receipts.items()}
    passed = {(payer, receiver): amount * shares[receiver] for (payer, receiver), amount in links.items()}
    for ring in _rings(links):
        members = {payer for payer, _ in ring}
        # All that leaves the ring or stays in it. That is what came in from outside, and what its members added.
        counted = fsum(max(spent.get(each, 0), fsum(receipts[each])) for each in members) - fsum(ring.values())
        passed |= _keeping_money(ring, passed, shortfall=max(ring.values()) - counted)
    return passed


def _rings(paid: Mapping[Pair, float]) -> list[dict[Pair, float]]:
    """The links within each set of activities that all lead to each other."""
    graph = defaultdict(set)
    for payer, receiver in paid:
        graph[payer].add(receiver)
    labels = cycles(graph)
    rings: dict[str, dict[Pair, float]] = defaultdict(dict)
    for (payer, receiver), amount in paid.items():
        if labels[payer] == labels[receiver]:
            rings[labels[payer]][payer, receiver] = amount
    return list(rings.values())


def _keeping_money(ring: dict[Pair, float], passed: Mapping[Pair, float], shortfall: float) -> dict[Pair, float]:
    """Money that goes round must have come from somewhere, so a ring counts for at least its largest payment.

    Returns what the links that close the ring pass on once they have made up the shortfall.
    """
    closing = ring.keys() - without_rings(ring).keys()
    available = fsum(passed[pair] for pair in closing)
    if shortfall <= 0 or available == 0:
        return {}
    return {pair: passed[pair] * max(0, 1 - shortfall / available) for pair in closing}


def without_rings(paid: Mapping[Pair, float]) -> dict[Pair, float]:
    """The links but for those that lead back to an activity that the money has come through.

    The walk starts where the most money enters, and takes larger payments first, so the input's order does not matter.
    """
    receivers: dict[str, list[str]] = defaultdict(list)
    balance: dict[str, float] = defaultdict(float)
    for payer, receiver in sorted(paid, key=lambda pair: (paid[pair], pair)):
        receivers[payer].append(receiver)
        balance[payer] -= paid[payer, receiver]
        balance[receiver] += paid[payer, receiver]
    kept = dict(paid)
    for start in sorted(receivers, key=lambda payer: (balance[payer], payer)):
        path, on_path = [start], {start}
        while path:
            payer = path[-1]
            if not receivers[payer]:
                on_path.remove(path.pop())
                continue
            receiver = receivers[payer].pop()
            if receiver in on_path:
                del kept[payer, receiver]
            else:
                path.append(receiver)
                on_path.add(receiver)
    return kept


def first_funders(funders: Mapping[Activity, str], links: Iterable[tuple[Activity, Activity]]) -> dict[Activity, str]:
    """Each activity's funder, followed up the links for as long as all the payers have the same one.

    `funders` has the funder that each activity names itself, and the links must hold no ring.
    """
    payers: dict[Activity, set[Activity]] = defaultdict(set)
    for payer, receiver in links:
        payers[receiver].add(payer)
    found = dict(funders)
    for activity in TopologicalSorter(payers).static_order():
        above = {found[payer] for payer in payers.get(activity, ())}
        if len(above) == 1:
            found[activity] = above.pop()
    return found
