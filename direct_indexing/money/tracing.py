"""How much of the money paid along links between activities is reported again by its receivers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter
from math import fsum
from typing import TypeVar

Activity = TypeVar("Activity")
Pair = tuple[str, str]  # a payer and a receiver


def passed_on(paid: Mapping[Pair, float], spent: Mapping[str, float]) -> dict[Pair, float]:
    """For each link, the smaller of what was paid and what the receiver spent. Several payers share in proportion.

    The link that closes a ring passes nothing on, or else the ring's money would cancel out.
    """
    links = without_rings({pair: amount for pair, amount in paid.items() if amount > 0})
    receipts = defaultdict(list)
    for (_, receiver), amount in links.items():
        receipts[receiver].append(amount)
    shares = {receiver: min(1, max(0, spent.get(receiver, 0)) / fsum(each)) for receiver, each in receipts.items()}
    return {(payer, receiver): amount * shares[receiver] for (payer, receiver), amount in links.items()}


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
