"""The long jobs behind the commands and the tasks. Each leaves what it could not finish in the database."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from hdx_adapter.cores import HDX
from hdx_adapter.jobs import indexing, storing
from hdx_adapter.jobs.fetching import Fetch, tally
from hdx_adapter.mapping.descriptions import Wish
from hdx_adapter.models import Dataset, Harvest
from hdx_adapter.remote import gateway
from hdx_adapter.remote.client import Hdx, SearchRefused, Unavailable
from iaticloud import rebuilding
from iaticloud.console.terminal import ShowProgress
from iaticloud.errors import Refused
from iaticloud.runs.tracking import Cancelled, Tracker, tracked

logger = logging.getLogger(__name__)

LOCK = "hdx"
# After so many attempts a harvest waits for the daily refresh, to spare HDX.
EAGER_ATTEMPTS = 6


class Job:
    """One tracked run against HDX, with its client and its counts."""

    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self.hdx = Hdx()
        self.counts: Counter[str] = Counter(dict.fromkeys(("new", "changed", "unchanged", "written"), 0))

    def harvest(self, harvest: Harvest) -> None:
        """Store every match, always from the first page: positions shift, and what is stored costs no write."""
        recorded = Harvest.objects.filter(pk=harvest.pk)
        recorded.update(attempts=F("attempts") + 1)
        try:
            self.tracker.phase("Harvesting")
            for page in self.hdx.pages(harvest.search, harvest.filters):
                wish = Wish(each_resource=harvest.each_resource)
                tally(self.counts, storing.store(page.packages, wish, harvested=True))
                self.counts.update(packages=len(page.packages), unreadable=page.unreadable)
                if indexing.unindexed().exists():
                    self.counts["written"] += indexing.update_core()
                self.tracker.run.total = page.total
                self.tracker.advance(len(page.packages) + page.unreadable)
        except (SearchRefused, Cancelled, KeyboardInterrupt) as stop:
            if isinstance(stop, SearchRefused) and not self.hdx.is_answering():
                raise Unavailable("HDX's search is down.") from stop
            recorded.delete()
            raise
        recorded.delete()

    def refresh(self, datasets: QuerySet[Dataset]) -> None:
        fetch = Fetch(self.hdx, datasets, self.counts, self.tracker.advance)
        self.tracker.phase("Refreshing", len(fetch.names))
        fetch.run()

    def finish(self, harvests: QuerySet[Harvest]) -> None:
        """Give each harvest its turn, and then raise the last failure."""
        failure: Refused | None = None
        for harvest in harvests.order_by("pk"):
            try:
                self.harvest(harvest)
            except SearchRefused as refusal:
                failure = SearchRefused(f"Dropped the harvest of {_terms(harvest)!r}. {refusal}")
                logger.warning(failure)
            except Unavailable as fault:
                failure = fault
        if failure:
            raise failure

    def publish(self) -> None:
        """Bring the core and the gateway in line with the database."""
        self.counts["written"] += indexing.update_core()
        if unsent := gateway.unsent().count():
            self.tracker.phase("Telling the gateway", unsent)
            self.counts.update(gateway.send_changes(gateway.unsent(), self.tracker.advance))
        storing.forget_removed()

    def summary(self) -> dict[str, int]:
        """Return the counts so far, with the number of requests to HDX."""
        return {**self.counts, "requests": self.hdx.requests}


@contextmanager
def _job(kind: str, show: ShowProgress | None, wait: bool = True, **arguments: Any) -> Iterator[Job]:
    with tracked(kind, LOCK, arguments, show, wait) as tracker:
        job = Job(tracker)
        try:
            try:
                yield job
            except (Unavailable, SearchRefused):
                job.publish()
                raise
            job.publish()
        finally:
            tracker.summary = job.summary()


def _terms(harvest: Harvest) -> str:
    return f"{harvest.search} {harvest.filters}".strip() or "all of HDX"


def plan_harvest(search: str, filters: str, each_resource: bool) -> Harvest:
    """Record a harvest, so that it is taken up again if it fails. The same terms are recorded only once."""
    terms = {"search": search.strip(), "filters": filters, "each_resource": each_resource}
    Harvest.objects.filter(**terms).update(attempts=0)
    return Harvest.objects.filter(**terms).first() or Harvest.objects.create(**terms)


def harvest(planned: Harvest, show: ShowProgress | None = None) -> dict[str, int]:
    """Run a planned harvest, and return the counts. A cancelled one is forgotten."""
    try:
        with _job("HDX harvest", show, search=planned.search, filters=planned.filters) as job:
            job.harvest(planned)
    except (Cancelled, KeyboardInterrupt):
        Harvest.objects.filter(pk=planned.pk).delete()
        raise
    except Unavailable as fault:
        raise Unavailable(f"{fault} The next periodic run takes the harvest up again.") from fault
    return job.summary()


def refresh(show: ShowProgress | None = None) -> dict[str, int]:
    """Fetch every dataset's package again, finish the open harvests, and return the counts."""
    with _job("HDX refresh", show) as job:
        job.refresh(storing.live())
        job.finish(Harvest.objects.all())
    return job.summary()


def catch_up(wait: bool = False) -> dict[str, int]:
    """Finish what faults, stopped processes and upgrades left undone. With nothing left, HDX is not called."""
    due = storing.live().filter(retry_until__gt=timezone.now())
    harvests = Harvest.objects.filter(attempts__lt=EAGER_ATTEMPTS)
    has_work = any(rows.exists() for rows in (due, harvests, indexing.unindexed(), gateway.unsent()))
    if not has_work and not rebuilding.is_outdated(HDX):
        return {}
    resumed = {}
    if harvests.exists():
        resumed["harvests"] = [_terms(each) for each in harvests]
    with _job("HDX catch-up", None, wait, **resumed) as job:
        job.refresh(due)
        job.finish(harvests)
    return job.summary()


def rebuild() -> dict[str, int]:
    """Fill the core anew from the database, as a tracked run."""
    with tracked("HDX rebuild") as tracker:
        tracker.summary = {"written": indexing.rebuild()}
    return tracker.summary
