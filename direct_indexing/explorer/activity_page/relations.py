"""An activity's parents and children, and the activities that fund it or that it funds. Either side may say so."""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from direct_indexing.explorer.shared import activity_summaries
from direct_indexing.explorer.shared.paging import Page, Pager
from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Entry, FundingLink, Link
from direct_indexing.money.payments import INCOMING, OUTGOING, activities_named
from direct_indexing.reading.records import Record, group
from direct_indexing.standard.codes import CLOSED_LISTS
from solr.fields import Document

_PARENT, _CHILD = "1", "2"
_FUNDING, _IMPLEMENTING = "1", "4"


def related(entry: Entry, record: Record, pager: Pager) -> dict[str, Page]:
    """A page of each list of related activities."""

    def listed(anchor: str, identifiers: Iterable[str]) -> Page:
        distinct = {identity_of(each): each for each in identifiers if each}
        distinct.pop(entry.identity, None)
        return pager.of(anchor, sorted(distinct.items()), _described)

    def declared(*types: str) -> list[str]:
        return _where(record, "related_activity", "related_activity_type", types, "related_activity_ref")

    def partners(role: str) -> list[str]:
        return _where(record, "participating_org", "participating_org_role", (role,), "participating_org_activity_id")

    links = Link.objects.filter(entry__duplicate=False, entry__removed=False)
    parents = _identifiers(_counted().filter(identity__in=links.filter(child=entry.identity).values("parent")))
    children = _identifiers(_counted().filter(identity__in=links.filter(parent=entry.identity).values("child")))
    funding = FundingLink.objects.filter(entry__duplicate=False, entry__removed=False)
    paying = funding.filter(receiver=entry.identity).values_list("entry__identifier", flat=True)
    paid = funding.filter(payer=entry.identity).values_list("entry__identifier", flat=True)
    providers, receivers = (sorted(activities_named(record, side)) for side in (INCOMING, OUTGOING))
    return {
        "parents": listed("parents", (*declared(_PARENT), *parents)),
        "children": listed("children", (*declared(_CHILD), *children)),
        "others": listed("others", declared(*CLOSED_LISTS["RelatedActivityType"].keys() - {_PARENT, _CHILD})),
        "funding": listed("funding", (*providers, *partners(_FUNDING), *paying)),
        "funded": listed("funded", (*receivers, *partners(_IMPLEMENTING), *paid)),
    }


def _where(record: Record, name: str, field: str, values: Sequence[str], wanted: str) -> list[str]:
    return [member.get(wanted, "") for member in group(record, name) if member.get(field) in values]


def _counted() -> QuerySet[Entry]:
    return Entry.objects.filter(duplicate=False, removed=False)


def _identifiers(entries: QuerySet[Entry]) -> list[str]:
    return list(entries.values_list("identifier", flat=True))


def _described(named: Sequence[tuple[str, str]]) -> list[Document]:
    """An activity that is not in the index is known by its identifier alone."""
    keys = dict(_counted().filter(identity__in=[identity for identity, _ in named]).values_list("identity", "key"))
    found = {activity["key"]: activity for activity in activity_summaries.of(list(keys.values()))}
    return [found.get(keys.get(identity), {"identifier": identifier}) for identity, identifier in named]
