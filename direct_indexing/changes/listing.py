"""Reads the recorded changes, in order, from a time or a cursor."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from direct_indexing.ledger.history import last_forgotten
from direct_indexing.models import ActivityChange
from iaticloud.errors import Refused
from iaticloud.text.dates import in_utc
from solr.fields import Document

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_CURSOR = re.compile(r"c(\d{1,17})-(\d{1,17})", re.ASCII)
_START_AGAIN = "Take a cursor with since=now, read everything again, and follow the changes from that cursor."


class NoLongerKept(Refused):
    """Some changes after the point that was asked for cannot be given."""


class Cursor(NamedTuple):
    """A change's number, with its time: after a backup is restored, the same numbers mean other changes."""

    number: int = 0
    published: datetime = _EPOCH

    def __str__(self) -> str:
        return f"c{self.number}-{(self.published - _EPOCH) // _MICROSECOND}"


def changes_since(since: str, rows: int) -> Document:
    """The next changes, with the cursor to go on from. `since` is a cursor, a time, `now`, or empty for all."""
    cursor = _cursor_at(since.strip())
    following = ActivityChange.objects.filter(pk__gt=cursor.number).exclude(published=None).order_by("pk")
    found: list[Any] = list(following.values_list("pk", "published", "identifier", "kind")[: rows + 1])
    changes = []
    for number, published, identifier, kind in found[:rows]:
        cursor = Cursor(number, published)
        moment = f"{published:%Y-%m-%dT%H:%M:%S.%fZ}"
        changes.append({"iati_identifier": identifier, "change": kind, "at": moment, "cursor": str(cursor)})
    return {"changes": changes, "cursor": str(cursor), "more": len(found) > rows}


def _cursor_at(since: str) -> Cursor:
    oldest = Cursor(*last_forgotten() or ())
    match = _CURSOR.fullmatch(since)
    if match:
        cursor = Cursor(int(match[1]), _EPOCH + int(match[2]) * _MICROSECOND)
        is_kept = ActivityChange.objects.filter(pk=cursor.number, published=cursor.published).exists()
        if not is_kept and cursor != oldest:
            raise NoLongerKept(f"The changes after that cursor are no longer kept. {_START_AGAIN}")
        return cursor
    moment = _moment(since)
    if moment < oldest.published:
        raise NoLongerKept(f"The changes up to {oldest.published:%Y-%m-%d} are no longer kept. {_START_AGAIN}")
    earlier = ActivityChange.objects.filter(published__lte=moment).order_by("-published", "-pk")
    last = earlier.first()
    return Cursor(last.pk, last.published) if last and last.published else oldest


def _moment(since: str) -> datetime:
    if since in ("", "0", "*"):
        return _EPOCH
    if since.lower() == "now":
        return datetime.now(UTC)
    try:
        # In an address, the plus sign of a time zone arrives as a blank.
        typed = datetime.fromisoformat(re.sub(r"(:\d\d(?:\.\d+)?) (?=\d\d:?\d\d$)", r"\1+", since))
        return max(in_utc(typed).replace(tzinfo=UTC), _EPOCH)
    except (ValueError, OverflowError):
        raise Refused(f"since is a cursor, now, or a time such as 2024-12-31T06:00:00Z, not {since[:60]}.") from None
