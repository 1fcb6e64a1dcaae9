"""A publisher's activities, with the little that its report needs of each: their spending and their links."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum

from django.conf import settings

from direct_indexing.ledger.content import identity_of
from iaticloud import registry
from iaticloud.api.interface import rows_in_time
from solr.client import quoted
from solr.fields import Document

EXAMPLES = 3
_SPENDING_FIELDS = ("activity_aggregation_disbursement_value_usd", "activity_aggregation_expenditure_value_usd")
_LINK_FIELDS = (
    "related_activity_ref",
    "participating_org_activity_id",
    "transaction_provider_org_provider_activity_id",
    "transaction_receiver_org_receiver_activity_id",
    "planned_disbursement_provider_org_provider_activity_id",
    "planned_disbursement_receiver_org_receiver_activity_id",
)


@dataclass(frozen=True, slots=True)
class Activity:
    key: str
    identifier: str
    spending: float  # in USD, without its sign: a refund that is wrong matters as much as a payment
    links: tuple[str, ...]


def published_by(publisher: str) -> str:
    """Returns the query for the activities in a publisher's files."""
    return f"dataset_extras_publisher:{quoted(publisher)}"


class Activities:
    """One copy of each of a publisher's activities: the one that counts, if the publisher has it."""

    def __init__(self, publisher: str) -> None:
        self.by_identity: dict[str, Activity] = {}
        fields = ("id", "iati_identifier", "duplicate", *_SPENDING_FIELDS, *_LINK_FIELDS)
        core = registry.cores()["activity"]
        for document in rows_in_time(core, [published_by(publisher)], fields, settings.API_QUERY_SECONDS):
            identity = identity_of(document["iati_identifier"])
            if identity not in self.by_identity or not document.get("duplicate"):
                self.by_identity[identity] = _activity(document)

    def spending_of(self, identifier: str) -> float:
        """Returns the spending of one activity, or 0 if the publisher has no activity with this identifier."""
        activity = self.by_identity.get(identity_of(identifier))
        return activity.spending if activity else 0.0

    def weigh(self, identifiers: Iterable[str]) -> Document:
        """Returns how many activities these are and what they spend, each counted once."""
        identities = {identity_of(identifier) for identifier in identifiers}
        found = [self.by_identity[identity] for identity in identities if identity in self.by_identity]
        return {"activities": len(found), "value_usd": round(fsum(each.spending for each in found), 2)}


def _activity(document: Document) -> Activity:
    spending = abs(sum(document.get(name, 0.0) for name in _SPENDING_FIELDS))
    links = dict.fromkeys(link for name in _LINK_FIELDS for link in document.get(name, ()) if link)
    return Activity(document["id"], document["iati_identifier"], spending, tuple(links))
