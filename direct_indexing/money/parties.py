"""Who funds an activity and who carries it out."""

from collections.abc import Iterable

from direct_indexing.money import organisations
from direct_indexing.money.organisations import Organisation
from direct_indexing.money.payments import INCOMING, TYPE
from direct_indexing.reading.records import Record, group
from direct_indexing.standard.identifiers import plain_identifier

FUNDING, IMPLEMENTING = "1", "4"
_EXPENDITURE = "4"


def participants(activity: Record, role: str) -> list[Organisation]:
    """The participating organisations that have a role, if anything identifies them."""
    reporter = organisations.reporter_of(activity)
    members = [each for each in group(activity, "participating_org") if each.get("participating_org_role") == role]
    named = (organisations.named_in(member, "participating_org", reporter) for member in members)
    return [each for each in named if each.key]


def sources_of(activity: Record) -> list[str]:
    """The providers of the activity's incoming money, or else its funding organisations."""
    reporter = organisations.reporter_of(activity)
    receipts = (each for each in group(activity, "transaction") if each.get(TYPE) in INCOMING.types)
    providers = _keys(organisations.provider_of(receipt, reporter) for receipt in receipts)
    return providers or _keys(participants(activity, FUNDING))


def only_implementer(activity: Record) -> str:
    """The activity's implementing organisation if it has just one, or else nothing."""
    implementers = _keys(participants(activity, IMPLEMENTING))
    return implementers[0] if len(implementers) == 1 else ""


def implementer_of(transaction: Record, reporter: Organisation, of_activity: str) -> str:
    """The receiver, or else the activity's only implementer, or else the reporter if it spends the money itself."""
    named = organisations.receiver_of(transaction, reporter).key or of_activity
    if not named and transaction.get(TYPE) == _EXPENDITURE:
        return reporter.key
    return named


def folded(identifier: str) -> str:
    """An activity's identifier as links are matched by it: without differences of case and spacing."""
    return plain_identifier(identifier).lower()


def _keys(named: Iterable[Organisation]) -> list[str]:
    return sorted({each.key for each in named} - {""})
