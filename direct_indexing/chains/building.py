"""Builds an activity's chain: its nodes, and its links with what each side reports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from direct_indexing.chains import walking
from direct_indexing.chains.reports import Report, Sums
from direct_indexing.chains.walking import DOWN, UP, Declaration
from direct_indexing.ledger import content
from direct_indexing.models import Entry
from direct_indexing.money.payments import INCOMING, OUTGOING, Side
from direct_indexing.organisations import directory
from direct_indexing.reading.records import narrative
from direct_indexing.totals import currencies
from iaticloud.storage.database import chunks
from solr.fields import Document

MOST_NODES = 2000  # of activities, and again of partners
_SIDES = {UP: INCOMING, DOWN: OUTGOING}
_SIGNS = {UP: -1, DOWN: 1}
_OPPOSITE = {INCOMING: OUTGOING, OUTGOING: INCOMING}


@dataclass(frozen=True)
class Extent:
    """How much of a chain is wanted."""

    directions: tuple[str, ...] = (UP, DOWN)
    depth: int = MOST_NODES
    most_nodes: int = MOST_NODES


def chain_of(identifier: str, currency: str, extent: Extent) -> Document | None:
    """The chain of the activity with this identifier, or None if there is no such activity."""
    # Postgres refuses to look for a null character, and XML cannot hold one.
    start = content.identity_of(identifier.replace("\0", " "))
    if not Entry.objects.filter(identity=start, duplicate=False, removed=False).exists():
        return None
    return _Chain(start, currency, extent).document()


class _Chain:
    def __init__(self, start: str, currency: str, extent: Extent) -> None:
        self._start, self._currency, self._extent = start, currency, extent
        self._known = directory.current()
        self._distances = {direction: walking.distances(start, direction) for direction in extent.directions}
        self._levels = self._nearest()
        self._reports: dict[str, Report] = {}
        self._counted: dict[str, bool] = {}
        self._identifiers: dict[str, str] = {}
        self._read(self._levels)
        self._declared = walking.declarations(self._levels)
        self._claimants = self._claimants_of_unnamed_money()
        self._instead = self._claimants_of_misnamed_money()
        self._read(set().union(*self._claimants.values(), *self._instead.values()))
        self._shares = dict(self._shares_of_unnamed_money())

    def document(self) -> Document:
        """The reply of the API."""
        nodes = {identity: self._activity_node(identity) for identity in self._levels}
        self._describe_missing(nodes)
        links = list(self._activity_links(nodes))
        partners = sorted(self._partners(), key=lambda partner: partner[0])
        partner_nodes: dict[str, Document] = {}
        for _, node, link in partners[: self._extent.most_nodes]:
            partner_nodes.setdefault(node["id"], node)
            links.append(link)
        reached = set().union(*self._distances.values())
        return {
            "id": self._identifiers[self._start],
            "currency": self._currency,
            "nodes": sorted([*nodes.values(), *partner_nodes.values()], key=lambda node: node["level"]),
            "links": links,
            "left_out": {
                "activities": len(reached) - len(nodes),
                "partners": len({node["id"] for _, node, _ in partners} - partner_nodes.keys()),
            },
        }

    def _nearest(self) -> dict[str, int]:
        """The level of each activity that is shown: the number of links to it, below 0 for those that pay."""
        candidates = sorted(
            (distance, identity, _SIGNS[direction] * distance)
            for direction, found in self._distances.items()
            for identity, distance in found.items()
            if distance <= self._extent.depth
        )
        levels: dict[str, int] = {}
        for _, identity, level in candidates:
            if len(levels) < self._extent.most_nodes:
                levels.setdefault(identity, level)
        return levels

    def _read(self, identities: Iterable[str]) -> None:
        exchange = currencies.exchange_into(self._currency)
        columns = ("key", "identity", "identifier", "secondary", "republished", "excluded")
        for some in chunks(set(identities) - self._reports.keys()):
            entries = Entry.objects.filter(identity__in=some, duplicate=False, removed=False)
            rows = {row.key: row for row in entries.values_list(*columns, named=True)}
            for key, record in content.records(rows):
                row = rows[key]
                self._reports[row.identity] = Report(row.identity, record, exchange, self._known)
                self._identifiers[row.identity] = row.identifier
                self._counted[row.identity] = not (row.secondary or row.republished or row.excluded)

    def _claimants_of_unnamed_money(self) -> dict[tuple[str, Side, str], set[str]]:
        """Where an activity names only an organisation: the activities of that organisation which name it in turn."""
        claimants = defaultdict(set)
        for link in self._declared:
            named, side = _named_by(link)
            organisation = self._known.key_of(link.reporter)
            if (
                named in self._reports
                and organisation
                and organisation in self._reports[named].sides[side].organisations
            ):
                claimants[named, side, organisation].add(link.declarer)
        return claimants

    def _claimants_of_misnamed_money(self) -> dict[tuple[str, str], set[str]]:
        """By payer and receiver, where totals cannot follow the link: the activities that they trace its money to.

        Those are the organisation's that name the payer, and that the payer does not name itself.
        """
        claimants = defaultdict(set)
        for link in self._declared:
            if link.declarer == link.receiver:
                claimants[link.payer, self._known.key_of(link.reporter)].add(link.receiver)
        found = {}
        for payer, report in self._reports.items():
            parties = report.sides[OUTGOING]
            for named, owner in parties.owners.items():
                if named in self._levels and not self._counted.get(named):
                    found[payer, named] = claimants[payer, owner] - parties.identifiers.keys()
        return found

    def _in_totals(self, identities: Iterable[str]) -> list[str]:
        return sorted(each for each in identities if self._counted.get(each))

    def _shares_of_unnamed_money(self) -> Iterator[tuple[tuple[str, Side, str], float]]:
        """Several claimants share that money by what they report, or else by what they spent, or else equally."""
        for (named, side, _), claimants in self._claimants.items():
            sharing = self._in_totals(claimants) or sorted(claimants & self._reports.keys())
            reported = {
                each: max(self._reports[each].sides[_OPPOSITE[side]].activities[named].paid, 0) for each in sharing
            }
            if side == OUTGOING and not any(reported.values()):
                reported = {each: max(self._reports[each].spent, 0) for each in reported}
            total = sum(reported.values())
            for each, paid in reported.items():
                yield (named, side, each), paid / total if total else 1 / len(reported)

    def _activity_node(self, identity: str) -> Document:
        node = {"id": self._identifiers.get(identity, ""), "kind": "missing", "level": self._levels[identity]}
        if report := self._reports.get(identity):
            node |= {"kind": "activity", "title": narrative(report.record, "title")}
            node |= self._organisation(report.organisation) | {"in_totals": self._counted[identity]}
        return node

    def _describe_missing(self, nodes: dict[str, Document]) -> None:
        """An activity that is not in the index is known only from those that name it."""
        for identity in sorted(self._reports):
            for parties in self._reports[identity].sides.values():
                for named, identifier in parties.identifiers.items():
                    if named in nodes and not nodes[named]["id"]:
                        nodes[named] |= {"id": identifier, **self._organisation(parties.owners.get(named, ""))}

    def _organisation(self, key: str) -> Document:
        return {"organisation": key or None, "organisation_name": self._known.name_of(key) or None}

    def _activity_links(self, nodes: dict[str, Document]) -> Iterator[Document]:
        declarers = defaultdict(set)
        for link in self._declared:
            if link.payer in nodes and link.receiver in nodes:
                declarers[link.payer, link.receiver].add("payer" if link.declarer == link.payer else "receiver")
        for (payer, receiver), sides in sorted(declarers.items()):
            shown = _link(
                nodes[payer]["id"],
                nodes[receiver]["id"],
                declared_by="both" if len(sides) > 1 else min(sides),
                by_payer=self._reported(payer, OUTGOING, receiver),
                by_receiver=self._reported(receiver, INCOMING, payer),
            )
            if instead := self._in_totals(self._instead.get((payer, receiver), ())):
                shown["traced_to"] = [self._identifiers[each] for each in instead]
            yield shown

    def _reported(self, identity: str, side: Side, other: str) -> Sums | None:
        if identity not in self._reports:
            return None
        parties = self._reports[identity].sides[side]
        sums = parties.activities.get(other)
        if (share := self._shares.get((identity, side, other))) is not None:
            return (sums or Sums()).plus(parties.organisations[self._reports[other].organisation], share)
        return sums

    def _partners(self) -> Iterator[tuple[tuple[object, ...], Document, Document]]:
        """Each link to an organisation without an activity: its rank, nearest and largest first, its node, and it."""
        for direction, found in self._distances.items():
            side = _SIDES[direction]
            for identity in self._levels.keys() & found.keys() & self._reports.keys():
                report, distance = self._reports[identity], found[identity] + 1
                if distance > self._extent.depth:
                    continue
                for key, sums in report.sides[side].organisations.items():
                    if key in ("", report.organisation) or (identity, side, key) in self._claimants:
                        continue
                    partner = f"{side.party}:{key}"
                    node = {"id": partner, "kind": "partner", "level": _SIGNS[direction] * distance}
                    link = _partner_link(self._identifiers[identity], side, partner, sums)
                    yield (distance, -sums.paid, partner, identity), node | self._organisation(key), link


def _named_by(link: Declaration) -> tuple[str, Side]:
    """The activity that a declaration names, and the side of it on which the declarer stands."""
    if link.declarer == link.receiver:
        return link.payer, OUTGOING
    return link.receiver, INCOMING


def _partner_link(identifier: str, side: Side, partner: str, sums: Sums) -> Document:
    if side == OUTGOING:
        return _link(identifier, partner, "payer", by_payer=sums, by_receiver=None)
    return _link(partner, identifier, "receiver", by_payer=None, by_receiver=sums)


def _link(payer: str, receiver: str, declared_by: str, by_payer: Sums | None, by_receiver: Sums | None) -> Document:
    return {
        "from": payer,
        "to": receiver,
        "declared_by": declared_by,
        "payer_reports": _amounts(by_payer),
        "receiver_reports": _amounts(by_receiver),
    }


def _amounts(sums: Sums | None) -> Document | None:
    if sums is None:
        return None
    return {"paid": round(sums.paid, 2), "committed": round(sums.committed, 2), "unconverted_values": sums.unconverted}
