"""Which activity identifiers the index has, for checking links."""

from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Entry
from iaticloud.storage.database import chunks


def published_identifiers(identifiers: set[str]) -> set[str]:
    """Returns those of the identifiers that an indexed activity has, spelled exactly so."""
    found: set[str] = set()
    for identities in chunks(list({identity_of(identifier) for identifier in identifiers})):
        entries = Entry.objects.filter(identity__in=identities, removed=False)
        found.update(entries.values_list("identifier", flat=True))
    return found & identifiers
