"""Says which of some identifiers have been published, and how often."""

from collections import Counter
from typing import Any

import orjson

from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Entry
from iaticloud.errors import Refused
from iaticloud.storage.database import chunks

MOST_IDENTIFIERS = 5000


def identifiers_in(body: bytes) -> list[str]:
    """The distinct identifiers that a request's body asks about."""
    try:
        listed = orjson.loads(body)["iati_identifiers"]
    except (ValueError, LookupError, TypeError):
        raise Refused("The body must be JSON with the key iati_identifiers.") from None
    if not isinstance(listed, list) or not all(isinstance(each, str) and "\0" not in each for each in listed):
        raise Refused("iati_identifiers must be a list of texts.")
    distinct = list(dict.fromkeys(listed))
    if len(distinct) > MOST_IDENTIFIERS:
        raise Refused(f"iati_identifiers can hold at most {MOST_IDENTIFIERS:,} distinct identifiers.")
    return distinct


def existence_of(identifiers: list[str]) -> dict[str, Any]:
    """The Datastore's reply. Every copy of an activity counts as an occurrence."""
    identities = {identifier: identity_of(identifier) for identifier in identifiers}
    copies: Counter[str] = Counter()
    for chunk in chunks(set(identities.values())):
        copies.update(Entry.objects.filter(identity__in=chunk, removed=False).values_list("identity", flat=True))
    found = {identifier: copies[identity] for identifier, identity in identities.items() if copies[identity]}
    return {
        "message": "OK",
        "detail": "",
        "unique_iati_identifiers_found": len(found),
        "total_iati_identifier_occurrences": sum(found.values()),
        "num_iati_identifiers_not_found": len(identifiers) - len(found),
        "iati_identifiers_found": {identifier: {"count": count} for identifier, count in found.items()},
        "iati_identifiers_not_found": {identifier: {} for identifier in identifiers if identifier not in found},
    }
