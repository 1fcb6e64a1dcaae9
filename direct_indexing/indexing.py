"""The services behind the commands, the tasks and the admin. Each holds the ledger's lock through its tracker."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, QuerySet

from direct_indexing.cores import CORES
from direct_indexing.ledger import registration, survey
from direct_indexing.ledger.settling import settle
from direct_indexing.models import Dataset, Entry, Problem
from direct_indexing.reading.records import READER_VERSION
from direct_indexing.sources.offers import Catalogue, Location, Offer
from iaticloud.database import chunks
from iaticloud.pool import Pool, process_pool
from iaticloud.runs import Tracker, tracked
from iaticloud.search import get_solr
from iaticloud.terminal import progress_bar

LOCK = "iati"
STEP_BYTES = 4 << 20
STEP_FILES = 40
# What a file of unknown size counts for, in progress bars and when filling steps.
USUAL_FILE_BYTES = 200_000


@dataclass
class Job:
    """One run's work on the ledger."""

    tracker: Tracker
    pool: Pool
    results: Counter[str] = field(default_factory=Counter)
    refused: list[dict[str, str]] = field(default_factory=list)
    datasets: set[int] = field(default_factory=set)

    def index(self, catalogue: Catalogue, origin: str = Dataset.Origin.LOCAL) -> None:
        self.load(registration.register(catalogue, origin))
        self.results["refused"] += len(catalogue.refused)
        self.refused += [{"dataset": place, "reason": reason} for place, reason in catalogue.refused]

    def load(self, pairs: list[tuple[Dataset, Offer]], force: bool = False) -> None:
        by_pk = {dataset.pk: dataset for dataset, _ in pairs}
        jobs = []
        for dataset, offer in pairs:
            if offer.location is not None:
                size = offer.size or dataset.size or USUAL_FILE_BYTES
                jobs.append(
                    survey.Job(
                        dataset=dataset.pk,
                        location=offer.location,
                        size=size,
                        listed_hash=offer.listed_hash,
                        force=force,
                    )
                )
                continue
            if (dataset.status, dataset.error) != (Dataset.Status.FAILED, offer.unavailable):
                dataset.listed_hash = ""
                survey.record_status(dataset, Dataset.Status.FAILED, offer.unavailable)
            self._count(dataset, "failed", offer.unavailable)
        if jobs:
            self.tracker.phase("Reading files", sum(job["size"] for job in jobs))
        for outcomes in self.pool.run(self.tracker, survey.survey_files, _steps(jobs)):
            for outcome in outcomes:
                self._count(by_pk[outcome["dataset"]], outcome["result"], outcome["error"])
            self.tracker.advance(sum(outcome["size"] for outcome in outcomes))

    def reread(self, datasets: QuerySet[Dataset], force: bool = False) -> None:
        """Read datasets again from their stored files."""
        stored = datasets.exclude(stored_file="").exclude(status=Dataset.Status.REMOVED).select_related("publisher")
        self.load([(each, stored_offer(each)) for each in stored], force)

    def remove(self, datasets: Iterable[int]) -> None:
        for chunk in chunks(datasets):
            with transaction.atomic():
                entries = Entry.objects.filter(dataset__in=chunk)
                survey.forget_details(list(entries.values_list("key", flat=True)))
                entries.update(removed=True, pending=True)
                self.results["removed"] += Dataset.objects.filter(pk__in=chunk).update(status=Dataset.Status.REMOVED)

    def finish(self, rebuild: bool = False) -> dict[str, Any]:
        """Write what is pending, and return the run's summary."""
        self.reread(Dataset.objects.exclude(reader_version=READER_VERSION).filter(status=Dataset.Status.INDEXED))
        written = settle(self.tracker, self.pool, rebuild)
        problems: Counter[str] = Counter()
        for chunk in chunks(self.datasets):
            problems.update(dict(Problem.objects.filter(dataset__in=chunk).values_list("kind").annotate(Count("kind"))))
        self.tracker.summary = {
            "datasets": {name: self.results[name] for name in ("loaded", "unchanged", "refused", "failed", "removed")},
            "written": written,
            "cores": {core.name: get_solr().count(core.name) for core in CORES},
            "problems": dict(problems.most_common()),
        }
        return self.tracker.summary

    def _count(self, dataset: Dataset, result: str, error: str) -> None:
        self.results[result] += 1
        self.datasets.add(dataset.pk)
        if error:
            self.refused.append({"dataset": str(dataset), "reason": error})


def stored_offer(dataset: Dataset) -> Offer:
    location = Location(stored=dataset.stored_file)
    return Offer(dataset.publisher.name, dataset.name, location, listed_hash=dataset.listed_hash)


@contextmanager
def command_job(kind: str) -> Iterator[Job]:
    """A job on this machine's processors, with a progress bar. It waits its turn if another is running."""
    with process_pool() as pool, progress_bar() as show, tracked(kind, LOCK, show=show, wait=True) as tracker:
        yield Job(tracker, pool)


def _steps(jobs: list[survey.Job]) -> Iterator[list[survey.Job]]:
    """Large files first, so that none is left to run alone at the end, and small ones several at a time."""
    limit = min(STEP_BYTES, sum(job["size"] for job in jobs) // (8 * settings.WORKERS))
    step, size = [], 0
    for job in sorted(jobs, key=lambda job: -job["size"]):
        step.append(job)
        size += job["size"]
        if size >= limit or len(step) == STEP_FILES:
            yield step
            step, size = [], 0
    if step:
        yield step
