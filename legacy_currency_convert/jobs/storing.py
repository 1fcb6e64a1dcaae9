"""Writes rates, and tells the rest of the product when they changed."""

import logging
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max

from iaticloud.storage.database import chunks, insert_rows
from legacy_currency_convert.models import Currency, MonthlyAverage, Revision
from legacy_currency_convert.reading.rows import Rate
from legacy_currency_convert.signals import rates_changed

logger = logging.getLogger(__name__)

# A download that moves a final rate by this factor has a wrong unit or direction; it is no revision.
LARGEST_REVISION = 5


@dataclass
class Changes:
    added: int = 0
    revised: int = 0
    unchanged: int = 0
    kept: int = 0  # the stored rate differs, and is the better one

    def __bool__(self) -> bool:
        return bool(self.added or self.revised)

    def __str__(self) -> str:
        kept = f", {self.kept:,} kept in place of the new figure" if self.kept else ""
        return f"{self.added:,} added, {self.revised:,} revised, {self.unchanged:,} unchanged{kept}"


@contextmanager
def writing() -> Iterator[Revision]:
    """A transaction that one writer at a time is in."""
    with transaction.atomic():
        yield Revision.objects.select_for_update().get_or_create(pk=1)[0]


def record_change() -> None:
    """Give the stored rates a new version, so that every process reads them again."""
    with writing() as revision:
        revision.stamp = secrets.token_hex(8)
        revision.newest_month = MonthlyAverage.objects.aggregate(newest=Max("month"))["newest"] or ""
        revision.save()


def announce(in_background: bool) -> None:
    """Send `rates_changed` once the transaction is committed."""
    # Queueing fails while Redis is down. The rates are stored all the same, and a periodic task notices them.
    transaction.on_commit(lambda: rates_changed.send(MonthlyAverage, in_background=in_background), robust=in_background)


def store(rates: Iterable[Rate], downloaded: bool = False) -> Changes:
    """Add and revise rates, all or none. The caller announces the change."""
    offered: dict[tuple[str, str, str], Rate] = {}
    for rate in rates:
        if (earlier := offered.get(rate[:3])) is None or _covers_as_much(rate, earlier):
            offered[rate[:3]] = rate
    changes = Changes()
    if not offered:
        return changes
    with writing():
        outdated = []
        for key, pinned, stored in _stored_beside(offered.values()):
            new = offered.get(stored[:3])
            if new is None:
                continue
            if pinned:
                _note_beside_pinned(key, new, downloaded)
            if (new.value, new.final) == (stored.value, stored.final):
                changes.unchanged += 1
            elif pinned or not _may_replace(new, stored, downloaded):
                changes.kept += 1
            else:
                outdated.append(key)
                continue
            del offered[stored[:3]]
        changes.revised, changes.added = len(outdated), len(offered) - len(outdated)
        if changes:
            for keys in chunks(outdated):
                MonthlyAverage.objects.filter(pk__in=keys).delete()
            _add_currencies({rate.currency for rate in offered.values()})
            rows = ((*rate, False) for rate in sorted(offered.values()))
            insert_rows(MonthlyAverage, ["currency_id", *Rate._fields[1:], "pinned"], rows)
            record_change()
    return changes


def _stored_beside(rates: Iterable[Rate]) -> Iterator[tuple[int, bool, Rate]]:
    _, sources, months, *_ = zip(*rates, strict=True)
    rows = MonthlyAverage.objects.filter(source__in=set(sources), month__range=(min(months), max(months)))
    for row in rows.values_list("pk", "pinned", *Rate._fields).iterator():
        yield row[0], row[1], Rate._make(row[2:])


def _note_beside_pinned(key: int, new: Rate, downloaded: bool) -> None:
    """Keep the source's own figure up to date, for the day when the rate is unpinned."""
    row = MonthlyAverage.objects.filter(pk=key)
    value, final, days = row.values_list("source_value", "final", "days").get()
    if value is None or _may_replace(new, new._replace(value=value, final=final, days=days), downloaded):
        row.update(source_value=new.value, final=new.final, days=new.days)


def _may_replace(new: Rate, stored: Rate, downloaded: bool) -> bool:
    return _covers_as_much(new, stored) and not (downloaded and _is_implausible(new, stored))


def _covers_as_much(new: Rate, stored: Rate) -> bool:
    return new.final or (not stored.final and new.days >= stored.days)


def _is_implausible(new: Rate, stored: Rate) -> bool:
    if not stored.final or 1 / LARGEST_REVISION < new.value / stored.value < LARGEST_REVISION:
        return False
    logger.warning(
        "Kept %s for %s in %s, where the IMF now gives %s.", stored.value, new.currency, new.month, new.value
    )
    return True


def _add_currencies(codes: set[str]) -> None:
    new = codes - set(Currency.objects.values_list("code", flat=True))
    Currency.objects.bulk_create(Currency(code, Currency.standard_name(code)) for code in new)
