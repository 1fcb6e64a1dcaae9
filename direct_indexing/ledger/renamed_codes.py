"""Finds the entries that a change of the codelists has outdated.

The stored records are read for that, when a name has changed. A table of who uses which code would cost every load.
"""

from django.db import transaction

from direct_indexing.ledger import codelists, content, pending
from direct_indexing.models import Entry
from iaticloud.errors import Refused
from iaticloud.runs.pool import Lost, Pool
from iaticloud.runs.tracking import Tracker
from iaticloud.storage.database import chunks


def mark_outdated(tracker: Tracker, pool: Pool) -> None:
    """Mark as pending each entry with a code whose name or meaning has changed since it was written."""
    if not codelists.has_unapplied_change(codelists.FOR_ENTRIES):
        return
    steps = list(chunks(Entry.objects.filter(pending=False).values_list("key", flat=True)))
    tracker.phase("Finding the changed codes", len(steps))
    outdated = []
    for keys in pool.run(tracker, _outdated_among, steps):
        if isinstance(keys, Lost):
            raise Refused(f"The changed codes could not be looked for. {keys.reason}")
        outdated += keys
        tracker.advance()
    with transaction.atomic():
        pending.codes_changed(outdated)
        codelists.note_as_applied(codelists.FOR_ENTRIES)


def _outdated_among(keys: list[str]) -> list[str]:
    """A step."""
    change = codelists.unapplied_change(codelists.FOR_ENTRIES)
    kinds = dict(Entry.objects.filter(key__in=keys).values_list("key", "kind"))
    return [key for key, record in content.records(keys) if change.alters(record, kinds[key])]
