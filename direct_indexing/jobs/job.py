"""The steps that every job is made of: loading files, removing datasets, and publishing the result."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, QuerySet

from direct_indexing.cores import CORES
from direct_indexing.ledger import changes, loading, local_files, pending, publishing, registration
from direct_indexing.ledger.index_state import LOCK
from direct_indexing.ledger.loading import File, Result
from direct_indexing.ledger.registration import Pairs
from direct_indexing.models import Dataset, Entry, Problem
from direct_indexing.sources.catalogue import Catalogue, Location, SourceDataset
from direct_indexing.sources.locations import Unavailable, copy_of, is_shared
from iaticloud.console.terminal import progress_bar
from iaticloud.runs.batching import by_size
from iaticloud.runs.pool import Lost, Pool, process_pool
from iaticloud.runs.tracking import Tracker, tracked
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks

STEP_BYTES = 4 << 20
STEP_FILES = 40
# What a file of unknown size counts for, in progress bars and when filling steps.
USUAL_FILE_BYTES = 200_000


@dataclass
class Job:
    """One run's work on the ledger."""

    tracker: Tracker
    pool: Pool
    _outcomes: dict[int, tuple[Result, str, str]] = field(default_factory=dict)  # result, name and error, by dataset
    not_datasets: list[tuple[str, str]] = field(default_factory=list)  # what never became a dataset, and why
    _removed: int = 0
    notes: list[str] = field(default_factory=list)  # what the run did, or held back, without being asked

    @property
    def results(self) -> Counter[str]:
        """How many datasets had each result."""
        counted: Counter[str] = Counter(result for result, _, _ in self._outcomes.values())
        return counted + Counter(refused=len(self.not_datasets), removed=self._removed)

    @property
    def refused(self) -> list[dict[str, str]]:
        """Each dataset or file that was not loaded, with the reason."""
        causes = [(name, error) for _, name, error in self._outcomes.values() if error] + self.not_datasets
        return [{"dataset": name, "reason": reason} for name, reason in sorted(causes)]

    def count(self, dataset: Dataset, result: Result, error: str = "") -> None:
        """Note what became of a dataset. A later result replaces an earlier one."""
        self._outcomes[dataset.pk] = result, str(dataset), error

    def result_of(self, dataset: Dataset) -> Result | None:
        """Returns what became of a dataset in this job, if anything has."""
        return self._outcomes.get(dataset.pk, (None,))[0]

    def index(self, catalogue: Catalogue, keep_deleted: bool = False) -> None:
        """Load the files that an operator named, and remove those that have gone from the same folders."""
        earlier_paths = local_files.paths()
        pairs = registration.register(catalogue, Dataset.Origin.LOCAL)
        listed = [dataset for dataset, _ in pairs]
        self.notes += local_files.describe_namesakes(pairs)
        self.load(pairs)
        self.notes += local_files.describe_replacements(listed, earlier_paths)
        self.not_datasets += catalogue.refused
        if not keep_deleted:
            gone = local_files.gone(catalogue, listed)
            self.notes += [f"Removed {dataset}, because {dataset.found_at} is gone." for dataset in gone]
            self.remove([dataset.pk for dataset in gone])

    def load(self, pairs: Pairs, force: bool = False) -> None:
        """Load each dataset's file into the ledger. With `force`, every activity is read again, changed or not."""
        by_pk = {dataset.pk: dataset for dataset, _ in pairs}
        files = []
        for dataset, source in pairs:
            if source.location is None:
                self._fail(dataset, source.unavailable)
                continue
            size, listed_hash = source.size or dataset.size or USUAL_FILE_BYTES, source.listed_hash
            file = File(dataset=dataset.pk, location=source.location, size=size, listed_hash=listed_hash, force=force)
            files.append(file)
        if files:
            self.tracker.phase("Reading files", sum(file["size"] for file in files))
        steps = _steps(files)
        while suspects := self._load_steps(steps, by_pk):
            steps = ([file] for file in suspects)

    def _load_steps(self, steps: Iterable[list[File]], by_pk: dict[int, Dataset]) -> list[File]:
        """Run the steps, and return the files of those that killed their worker, to be tried singly."""
        suspects, staged = [], list[str]()
        if not self.pool.shares_files:
            steps = ([_staged(file, staged) for file in step] for step in steps)
        try:
            for outcomes in self.pool.run(self.tracker, loading.load_files, steps):
                if not isinstance(outcomes, Lost):
                    for outcome in outcomes:
                        self.count(by_pk[outcome["dataset"]], outcome["result"], outcome["error"])
                    self.tracker.advance(sum(outcome["size"] for outcome in outcomes))
                elif len(outcomes.payload) > 1:
                    suspects += outcomes.payload
                else:
                    self._fail(by_pk[outcomes.payload[0]["dataset"]], outcomes.reason)
        finally:
            for name in set(staged) - {file["location"].get("stored") for file in suspects}:
                default_storage.delete(name)
        return suspects

    def _fail(self, dataset: Dataset, reason: str) -> None:
        if (dataset.status, dataset.error) != (Dataset.Status.FAILED, reason):
            loading.record_status(dataset, Dataset.Status.FAILED, listed_hash="", error=reason)
        self.count(dataset, Result.FAILED, reason)

    def reread(self, datasets: QuerySet[Dataset], force: bool = False) -> None:
        """Read datasets again from their stored files."""
        stored = datasets.exclude(stored_file="").exclude(status=Dataset.Status.REMOVED).select_related("publisher")
        self.load([(each, stored_source(each)) for each in stored], force)

    def _reread_last_good_files(self) -> None:
        """Each dataset's status, and this job's result for it, go on describing the later file that did not load."""
        outcomes = self._outcomes.copy()
        attempts = []
        for dataset in loading.lacking_last_good_load():
            line = dataset.problem_set.filter(stage=Problem.Stage.ATTEMPT).values_list("line", flat=True).first()
            attempts.append((dataset, (dataset.status, dataset.listed_hash, dataset.error, line)))
        try:
            self.reread(loading.lacking_last_good_load())
        finally:
            for dataset, attempt in attempts:
                loading.record_status(dataset, *attempt)
        self._outcomes = outcomes

    def remove(self, datasets: Iterable[int]) -> None:
        """Mark datasets and their entries as removed. `finish` takes them out of Solr, and then out of the ledger."""
        for chunk in chunks(datasets):
            with transaction.atomic():
                entries = Entry.objects.filter(dataset__in=chunk)
                changes.forget_details(list(entries.values_list("key", flat=True)))
                pending.entries_removed(entries)
                removed = Dataset.objects.filter(pk__in=chunk)
                self._removed += removed.update(status=Dataset.Status.REMOVED, listed_hash="")
                pending.datasets_removed(removed)

    def finish(self, rebuild: bool = False) -> dict[str, Any]:
        """Write what is pending, and return the run's summary."""
        self._reread_last_good_files()
        self.reread(loading.read_by_another_version())
        written = publishing.publish(self.tracker, self.pool, rebuild)
        problems: Counter[str] = Counter()
        for chunk in chunks(self._outcomes):
            problems.update(dict(Problem.objects.filter(dataset__in=chunk).values_list("kind").annotate(Count("kind"))))
        self.tracker.summary = {
            "datasets": {result.value: self.results[result] for result in Result},
            "written": written,
            "cores": {core.name: get_solr().count(core.name) for core in CORES},
            "problems": dict(problems.most_common()),
        }
        if self.notes:
            self.tracker.summary["notes"] = self.notes
        return self.tracker.summary


def _staged(file: File, staged: list[str]) -> File:
    """A local file, copied to where every worker can read it."""
    if is_shared(file["location"]):
        return file
    # If it cannot be read, the worker finds that out too, and records why.
    with suppress(Unavailable), copy_of(file["location"]) as copy:
        staged.append(copy.store())
        file["location"] = Location(stored=staged[-1])
    return file


def stored_source(dataset: Dataset) -> SourceDataset:
    """Returns the dataset with its stored file as the source."""
    location = Location(stored=dataset.stored_file)
    return SourceDataset(dataset.publisher.name, dataset.name, location, listed_hash=dataset.listed_hash)


@contextmanager
def command_job(kind: str, task: str = "", **arguments: Any) -> Iterator[Job]:
    """A job on this machine's processors, with a progress bar. It waits its turn if another is running.

    If the command is killed while the workers are up, they do the job again with `task` and its `arguments`.
    """
    with process_pool() as pool, progress_bar() as show, tracked(kind, LOCK, arguments, show, True, task) as tracker:
        yield Job(tracker, pool)


def _steps(files: list[File]) -> Iterator[list[File]]:
    """Large files first, so that none is left to run alone at the end, and small ones several at a time."""
    limit = min(STEP_BYTES, sum(file["size"] for file in files) // (8 * settings.WORKERS))
    largest_first = sorted(files, key=lambda file: -file["size"])
    return (step for step, _ in by_size(((file, file["size"]) for file in largest_first), limit, STEP_FILES))
