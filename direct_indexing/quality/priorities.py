"""The faults that bend totals, each with the money that it affects and the activities that have most of it."""

from collections import defaultdict
from collections.abc import Mapping

from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Entry, Problem, Publisher
from direct_indexing.money import doubts
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.quality.activities import EXAMPLES, Activities, published_by
from direct_indexing.reading.values import PLAUSIBLE_YEARS
from direct_indexing.search import asking
from direct_indexing.totals.question import SPENDING, Question
from direct_indexing.totals.reply import answer
from iaticloud import registry
from iaticloud.api.interface import Translator
from iaticloud.storage.database import chunks
from solr.fields import Document

# Each kind's title, and how to mend it.
KINDS = {
    "no_place": (
        "Spending with no place",
        "Give the activity, or each transaction, a recipient-country or recipient-region with a valid code.",
    ),
    "no_sector": ("Spending with no sector", "Give the activity, or each transaction, a sector in the DAC vocabulary."),
    "no_date": ("Spending with no date", "Give each transaction a transaction-date, written as YYYY-MM-DD."),
    "no_rate": (
        "Spending with no exchange rate",
        "It is left out of every total. Check each value's currency and value-date.",
    ),
    "doubtful": (
        "Doubtful amounts",
        f"These activities spend over {doubts.TIMES_THE_PLANS} times what they planned. Check their currencies and "
        "decimal marks, or publish the missing budgets.",
    ),
    "broken_links": (
        "Links that lead nowhere",
        "These activities name an activity that is not in this index. Copy its identifier from its publisher's data.",
    ),
    "shared_identifiers": (
        "Identifiers that others also publish",
        "Only one copy of an identifier counts. Give your own activities your own prefix, and mark those that you "
        "repeat with secondary-reporter.",
    ),
}
_DIMENSIONS = {"no_place": "country", "no_sector": "sector", "no_date": "year"}
_PLAUSIBLE = f"[{PLAUSIBLE_YEARS.start}-01-01T00:00:00Z TO {PLAUSIBLE_YEARS.stop}-01-01T00:00:00Z}}"
_TRANSACTIONS_WITH = {
    "no_place": "-any_country_code:* -any_region_code:*",
    "no_sector": "-any_sector_code:*",
    "no_date": f"-transaction_transaction_date_iso_date:{_PLAUSIBLE} -transaction_value_value_date:{_PLAUSIBLE}",
    "no_rate": "+transaction_value_unconverted_reason:* -transaction_value_usd:[* TO *]",
}


def spending_of(publisher: Publisher, without: str = "") -> Document:
    """Returns the totals' reply for what the publisher's files spend, even what totals usually leave out.

    `without` narrows it to the money that has no value in that dimension.
    """
    filters: dict[str, tuple[str, ...]] = {"type": SPENDING}
    if without:
        filters[without] = (UNSPECIFIED,)
    return answer(Question(filters, q=published_by(publisher.name), secondary=True, excluded=True))


def transactions_of(publisher: Publisher) -> str:
    """Returns the filter for the transactions in a publisher's files."""
    return Translator(registry.cores()["transaction"]).query(f"activity:({published_by(publisher.name)})")


def priorities(publisher: Publisher, activities: Activities, spending: Document) -> list[Document]:
    """Returns the kinds of fault that the publisher has, with the one that affects most money first."""
    found = {
        **_gaps(publisher, spending),
        "doubtful": _of_activities(activities, _doubtful(publisher)),
        "broken_links": _of_activities(activities, _broken_links(activities)),
        "shared_identifiers": _of_activities(activities, _shared_identifiers(publisher)),
    }
    listed = [
        {"kind": kind, "title": KINDS[kind][0], "advice": KINDS[kind][1], **fault}
        for kind, fault in found.items()
        if fault["activities"] or fault["value_usd"]
    ]
    return sorted(listed, key=_weight, reverse=True)


def _weight(fault: Document) -> float:
    if fault["value_usd"] is None:
        # Few currencies are worth much more than the dollar, so this is about the most that the money can be.
        return sum(abs(each["amount"]) for each in fault["unconverted"])
    return abs(fault["value_usd"])


def _gaps(publisher: Publisher, spending: Document) -> dict[str, Document]:
    """The amounts are those of the totals. The transactions only supply the activities to look at."""
    by_activity = {"type": "terms", "field": "activity_id", "limit": EXAMPLES, "numBuckets": True}
    by_activity |= {"sort": "value desc", "facet": {"value": "sum(transaction_value_usd)"}}
    wanted = {
        kind: {"type": "query", "q": f"+*:* {query}", "facet": {"largest": by_activity}}
        for kind, query in _TRANSACTIONS_WITH.items()
    }
    filters = [transactions_of(publisher), f"transaction_transaction_type_code:({' '.join(SPENDING)})"]
    # A transaction of nothing, as a placeholder is, bends no total.
    filters += ["-duplicate:true", "+transaction_value:[* TO *] -transaction_value:0"]
    found = asking.facets("transaction", filters, wanted)
    replies = {kind: spending_of(publisher, without=dimension) for kind, dimension in _DIMENSIONS.items()}
    replies["no_rate"] = spending | {"total": None}
    gaps = {}
    for kind, reply in replies.items():
        largest = found.get(kind, {}).get("largest", {})
        values = {bucket["val"]: bucket.get("value") or None for bucket in largest.get("buckets", ())}
        gaps[kind] = {
            "value_usd": reply["total"],
            "unconverted": reply["left_out"]["unconverted"],
            "activities": largest.get("numBuckets", 0),
            "examples": _examples(values),
        }
    return gaps


def _of_activities(activities: Activities, details: Mapping[str, str]) -> Document:
    """`details` says, by identity, what is wrong with each activity. All that such an activity spends is affected."""
    at_fault = [
        (activities.by_identity[each], text) for each, text in details.items() if each in activities.by_identity
    ]
    largest = sorted(at_fault, key=lambda pair: (-pair[0].spending, pair[0].identifier))[:EXAMPLES]
    values = {activity.key: activity.spending for activity, _ in largest}
    examples = _examples(values, {activity.key: text for activity, text in largest})
    return activities.weigh(activity.identifier for activity, _ in at_fault) | {"unconverted": [], "examples": examples}


def _examples(values: Mapping[str, float | None], details: Mapping[str, str] | None = None) -> list[Document]:
    entries = Entry.objects.select_related("dataset").in_bulk(list(values))
    return [
        {
            "activity": entries[key].identifier,
            "dataset": entries[key].dataset.name,
            "line": entries[key].line,
            "value_usd": value and round(value, 2),
            "detail": (details or {}).get(key, ""),
        }
        for key, value in values.items()
        if key in entries
    ]


def _doubtful(publisher: Publisher) -> dict[str, str]:
    problems = Problem.objects.filter(dataset__in=publisher.datasets.all(), kind=doubts.KIND, entry__duplicate=False)
    return {identity: f"It has {text}." for identity, text in problems.values_list("entry__identity", "text")}


def _broken_links(activities: Activities) -> dict[str, str]:
    links = {link for activity in activities.by_identity.values() for link in activity.links}
    targets = {link: identity_of(link) for link in links}
    missing = set(targets.values()) - activities.by_identity.keys()
    for chunk in chunks(list(missing)):
        missing -= set(Entry.objects.filter(identity__in=chunk, removed=False).values_list("identity", flat=True))
    details = {}
    for identity, activity in activities.by_identity.items():
        if broken := [link for link in activity.links if targets[link] in missing]:
            details[identity] = f"It links to {', '.join(broken[:EXAMPLES])}."
    return details


def _shared_identifiers(publisher: Publisher) -> dict[str, str]:
    present = Entry.objects.filter(removed=False)
    own = present.filter(dataset__in=publisher.datasets.all()).values("identity")
    # Wherever there are several copies, one is a duplicate, and the index of those is small.
    contested = present.filter(duplicate=True, identity__in=own).values("identity")
    others = present.filter(identity__in=contested).exclude(dataset__publisher=publisher)
    copies = defaultdict(list)
    for identity, name, is_hidden in others.values_list("identity", "dataset__publisher__name", "duplicate"):
        copies[identity].append((is_hidden, name))
    details = {}
    for identity, theirs in copies.items():
        is_hidden, name = min(theirs)
        details[identity] = f"{name} publishes it too, and {'your' if is_hidden else 'their'} copy counts."
    return details
