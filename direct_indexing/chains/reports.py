"""What one activity reports of the money between it and each other party."""

from collections import defaultdict
from dataclasses import dataclass, field

from direct_indexing.ledger.content import identity_of
from direct_indexing.money.exchange import Exchange
from direct_indexing.money.organisations import provider_of, receiver_of, reporter_of
from direct_indexing.money.payments import INCOMING, OUTGOING, TYPE, Side
from direct_indexing.money.transactions import converted_transactions
from direct_indexing.organisations.directory import Directory
from direct_indexing.reading.records import Record

_SIDES = {code: side for side in (INCOMING, OUTGOING) for code in side.types}
_SPENDING = ("3", "4")
_PARTY_OF = {INCOMING: provider_of, OUTGOING: receiver_of}


@dataclass
class Sums:
    paid: float = 0.0
    committed: float = 0.0
    unconverted: int = 0  # how many values are in neither sum, for want of an amount or a rate

    def plus(self, other: "Sums", share: float) -> "Sums":
        """These sums with a share of the others."""
        paid, committed = self.paid + share * other.paid, self.committed + share * other.committed
        return Sums(paid, committed, self.unconverted + other.unconverted)


@dataclass
class Parties:
    """The other parties on one side of an activity."""

    activities: dict[str, Sums] = field(default_factory=lambda: defaultdict(Sums))  # by identity
    organisations: dict[str, Sums] = field(default_factory=lambda: defaultdict(Sums))  # where no activity is named
    identifiers: dict[str, str] = field(default_factory=dict)  # of the activities, as written
    owners: dict[str, str] = field(default_factory=dict)  # the organisation named beside each activity


class Report:
    """An activity's transactions in one currency, added up by the other party."""

    def __init__(self, identity: str, record: Record, exchange: Exchange, known: Directory) -> None:
        self.record = record
        self.spent = 0.0
        self.sides = {INCOMING: Parties(), OUTGOING: Parties()}
        self._identity, self._known, self._reporter = identity, known, reporter_of(record)
        self.organisation = known.key_of(self._reporter.key)
        for amount, value, _ in converted_transactions(record, exchange):
            kind = amount.member.get(TYPE)
            if kind not in _SIDES:
                continue
            side = _SIDES[kind]
            sums = self._sums_for(amount.member, side)
            if value is None:
                sums.unconverted += 1
            elif kind in side.paid:
                sums.paid += value
                if kind in _SPENDING:
                    self.spent += value
            elif kind in side.committed:
                sums.committed += value

    def _sums_for(self, transaction: Record, side: Side) -> Sums:
        parties = self.sides[side]
        organisation = self._known.key_of(_PARTY_OF[side](transaction, self._reporter).key)
        identifier = transaction.get(side.activity_field)
        # Some publishers put the activity's own identifier there, which names no other.
        if not identifier or (identity := identity_of(identifier)) == self._identity:
            return parties.organisations[organisation]
        parties.identifiers.setdefault(identity, identifier)
        if organisation:
            parties.owners.setdefault(identity, organisation)
        return parties.activities[identity]
