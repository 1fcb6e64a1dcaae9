"""The record of what Solr shows, and how a writer changes it. Readers use `direct_indexing.ledger.consistent_reads`.

Solr cannot commit several cores at once, and shows what it had not committed once it has been restarted. So the
database, which every machine shares, says when the cores are changing over and what they held before. Only the run that
holds the ledger's lock writes this record.
"""

import json
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.db import connection

from direct_indexing.ledger.counts import DOCUMENTS, expected_counts
from direct_indexing.models import Dataset, Entry, Marker
from iaticloud.models import Run
from iaticloud.runs.tracking import is_dead
from iaticloud.search import get_solr

# The lock that a run holds while it changes the ledger, and the area under which such runs are recorded.
LOCK = "iati"
# The kind of run that holds this lock only to put results of validation into the dataset core.
SHOWING_VALIDATION = "show validation"
MARKER = "publication"
# The cores that are written from entries. The dataset and publisher cores are lists, in no total and no join.
CORES = tuple(DOCUMENTS)


@dataclass(frozen=True)
class Publication:
    version: str = ""  # empty until the first update is published
    shown: dict[str, int] = field(default_factory=dict)  # the documents of each core in this version
    whole: dict[str, int] | None = None  # the documents of each core that is known to have been whole
    expected: dict[str, int] | None = None  # the documents of each core by the ledger, at the last update
    last_stamp: int = 0
    unpublished_from: int = 0  # the first load stamp of an update that has begun and is not published
    switching: bool = False  # whether the cores are changing over at this moment
    writer: int = 0  # the run that began the update or the switch

    def writer_is_alive(self) -> bool:
        run = Run.objects.filter(pk=self.writer, finished=None).first()
        return run is not None and not is_dead(run)

    def is_stopped(self) -> bool:
        """Whether an update has begun that nobody is working on."""
        return bool(self.unpublished_from) and not self.writer_is_alive()

    def is_mixed(self, cores: Iterable[str] = CORES) -> bool:
        """Whether one of the cores shows something of an update that is not published."""
        return bool(self.unpublished_from) and any(map(self._has_changed, cores))

    def _has_changed(self, core: str) -> bool:
        unpublished = f"load_stamp:[{self.unpublished_from} TO *]"
        reply = get_solr().select(core, {"q": "*:*", "rows": 0, "facet": "true", "facet.query": unpublished})
        has_new_documents = reply["facet_counts"]["facet_queries"][unpublished] > 0
        return has_new_documents or reply["response"]["numFound"] != self.shown[core]

    def has_lost_nothing(self) -> bool:
        """Whether the cores hold as many documents as the ledger last counted. If not, it must count them again."""
        return not self.unpublished_from and self.expected == self.shown == _counts()

    def is_whole(self, cores: Iterable[str] = CORES) -> bool:
        """Whether the cores hold all that was indexed, and no update was left part of the way."""
        if self.is_stopped():
            return False
        if self.whole is None:
            return _match_the_ledger(cores)
        return all(get_solr().count(core) == self.whole.get(core) for core in cores)


def current() -> Publication:
    """Returns the record as it is now."""
    # Every search reads this twice, and building the query with the ORM costs far more than running it.
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT value FROM {Marker._meta.db_table} WHERE name = %s", [MARKER])
        row = cursor.fetchone()
    if row is None:
        return Publication()
    return Publication(**json.loads(row[0]))


def next_stamp() -> int:
    """Returns a load stamp above all earlier ones, even if another machine's clock made those."""
    stamp = max(time.time_ns() // 1000, current().last_stamp + 1)
    _change(last_stamp=stamp)
    return stamp


def begin(run: Run, first_stamp: int) -> None:
    """Note that an update is about to touch the live cores. It takes over an update that stopped."""
    before = current()
    if before.unpublished_from:
        _change(writer=run.pk, switching=False)
        return
    shown, whole = _counts(), before.whole
    if whole is None:
        # No update has been published yet, so an empty core is one that waits to be filled.
        whole = {core: count for core, count in shown.items() if count}
    _change(writer=run.pk, switching=False, unpublished_from=first_stamp, shown=shown, whole=whole)


def count_expected() -> dict[str, int]:
    """Returns how many documents each core should hold once the update is published, and notes it for the next."""
    expected = expected_counts(Entry.objects.all())
    _change(expected=expected)
    return expected


@contextmanager
def switching(run: Run) -> Iterator[None]:
    """Make readers wait while the block commits or swaps cores. What they were reading, they read again."""
    _change(writer=run.pk, switching=True)
    try:
        yield
    finally:
        _change(switching=False)


def publish() -> None:
    """Declare what the cores now show to be the new version. The caller has checked it, and is still switching."""
    shown = _counts()
    whole = {} if _has_cleared_datasets() else shown
    _change(version=_new_version(), shown=shown, whole=whole, unpublished_from=0)


@contextmanager
def emptying(run: Run, core: str) -> Iterator[None]:
    """Publish the core as empty, and so not whole, once the block has emptied it."""
    before = current()
    with switching(run):
        yield
        _change(version=_new_version(), shown=before.shown | {core: 0})


def _change(**changes: Any) -> None:
    changed = replace(current(), **changes)
    Marker.objects.update_or_create(name=MARKER, defaults={"value": json.dumps(asdict(changed))})


def _new_version() -> str:
    # Not a count, which would repeat itself after a backup is restored.
    return secrets.token_hex(8)


def _counts() -> dict[str, int]:
    return {core: get_solr().count(core) for core in CORES}


def _has_cleared_datasets() -> bool:
    return Dataset.objects.filter(status=Dataset.Status.CLEARED).exists()


def _match_the_ledger(cores: Iterable[str]) -> bool:
    """For cores that were written before this record was kept."""
    if _has_cleared_datasets() or Entry.objects.filter(pending=True).exists():
        return False
    expected = expected_counts(Entry.objects.all())
    return all(get_solr().count(core) >= expected[core] for core in cores)
