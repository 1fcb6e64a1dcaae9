"""Who pays an activity and whom it pays, as its own transactions say."""

from typing import NamedTuple

from direct_indexing.reading.records import Record, group

TYPE = "transaction_transaction_type_code"


class Side(NamedTuple):
    """One side of an activity's money, with the transaction types and fields that name the other party."""

    party: str
    activity_field: str
    paid: tuple[str, ...]
    committed: tuple[str, ...]
    pledged: tuple[str, ...]

    @property
    def types(self) -> tuple[str, ...]:
        """All the transaction types on this side."""
        return (*self.paid, *self.committed, *self.pledged)


INCOMING = Side("provider", "transaction_provider_org_provider_activity_id", ("1",), ("11",), ("13",))
OUTGOING = Side("receiver", "transaction_receiver_org_receiver_activity_id", ("3", "4", "7", "8"), ("2",), ("12",))


def activities_named(record: Record, side: Side) -> set[str]:
    """The identifiers of the other parties' activities that the transactions on one side name."""
    field = side.activity_field
    return {each[field] for each in group(record, "transaction") if each.get(field) and each.get(TYPE) in side.types}
