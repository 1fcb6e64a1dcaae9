"""Records which activities their publishers added, changed or removed.

An activity is known by its identifier, and is what its winning copy says. So a move to another file, a rebuild, a new
rate or a new way of reading is no change.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from direct_indexing.ledger import pending
from direct_indexing.ledger.content import published_digest
from direct_indexing.models import ActivityChange, ActivityVersion, Dataset, Entry, Marker
from iaticloud.storage.database import chunks, insert_rows

_FORGOTTEN = "forgotten changes"
Kind = ActivityChange.Kind


@transaction.atomic
def note_changes() -> None:
    """Compare the activities that are about to be written with what they were. Readers see none of it yet."""
    _compare(pending.entries().filter(kind="activity").values_list("identity", flat=True))
    winners = Entry.objects.filter(kind="activity", duplicate=False, removed=False)
    # Clearing the cores deletes the entries, and some of them may never come back.
    is_cleared = Dataset.objects.filter(status=Dataset.Status.CLEARED).exists()
    if not is_cleared and winners.count() != ActivityVersion.objects.count():
        _compare(winners.values_list("identity", flat=True).union(ActivityVersion.objects.values_list("identity")))


def _compare(identities: Iterable[str]) -> None:
    now = f"{timezone.now():%Y-%m-%dT%H:%M:%SZ}"
    for chunk in chunks(sorted(set(identities))):
        known = ActivityVersion.objects.filter(identity__in=chunk).values_list("identity", "identifier", "digest")
        before = {identity: (identifier, digest) for identity, identifier, digest in known}
        winners = Entry.objects.filter(identity__in=chunk, duplicate=False, removed=False).order_by("identity")
        changes, versions = [], []
        for identity, identifier, content_hash in winners.values_list("identity", "identifier", "content_hash"):
            digest = published_digest(content_hash)
            earlier = before.pop(identity, None)
            if earlier != (identifier, digest):
                changes += _changes_from(earlier, identifier)
                versions.append((identity, identifier, digest, now))
        changes += [(identifier, Kind.REMOVED.value) for identifier, _ in before.values()]
        ActivityVersion.objects.filter(identity__in=before).delete()
        insert_rows(ActivityVersion, ("identity", "identifier", "digest", "changed"), versions, replace_on="identity")
        insert_rows(ActivityChange, ("identifier", "kind"), changes)


def _changes_from(earlier: tuple[str, str] | None, identifier: str) -> list[tuple[str, str]]:
    if earlier is None:
        return [(identifier, Kind.ADDED.value)]
    if earlier[0] != identifier:
        # It is spelt otherwise now, and a client keeps its copy under the old spelling.
        return [(earlier[0], Kind.REMOVED.value), (identifier, Kind.ADDED.value)]
    return [(identifier, Kind.CHANGED.value)]


def publish_changes() -> None:
    """Let readers see the noted changes, now that the cores show them, and forget those that are too old."""
    now = timezone.now()
    ActivityChange.objects.filter(published=None).update(published=now)
    expired = ActivityChange.objects.filter(published__lt=now - timedelta(days=settings.CHANGES_DAYS))
    last = expired.aggregate(number=Max("pk"), moment=Max("published"))
    if last["number"]:
        value = f"{last['number']} {last['moment'].isoformat()}"
        Marker.objects.update_or_create(name=_FORGOTTEN, defaults={"value": value})
        expired.delete()


def last_forgotten() -> tuple[int, datetime] | None:
    """The number and the time of the newest change that is no longer kept, if any."""
    value = Marker.objects.filter(name=_FORGOTTEN).values_list("value", flat=True).first()
    if not value:
        return None
    number, moment = value.split()
    return int(number), datetime.fromisoformat(moment)


def last_changed(entries: Iterable[Entry]) -> dict[str, str]:
    """When each of these activities last changed, by identity, as Solr writes a time."""
    versions = ActivityVersion.objects.filter(identity__in=[entry.identity for entry in entries])
    return dict(versions.values_list("identity", "changed"))
