"""Validates the stored files that have changed, once they are searchable, and shows the result in the dataset core.

It holds the ledger's lock only to save results, and stops as soon as a run wants the workers.
"""

import time

from django.db.models import QuerySet

from direct_indexing.jobs.recovery import CATCH_UP
from direct_indexing.ledger import index_state, listings, pending
from direct_indexing.listing_cores import DATASET_CORE, dataset_document
from direct_indexing.models import Dataset, ValidationReport
from direct_indexing.quality import stored_reports
from direct_indexing.quality.checking import Checker, checks_version
from iaticloud import rebuilding
from iaticloud.console.terminal import progress_bar
from iaticloud.models import Run
from iaticloud.runs.tracking import Busy, release_dead, tracked
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from solr.writer import BatchWriter

LOCK = "validation"


def unvalidated() -> QuerySet[Dataset]:
    """Returns the datasets whose stored file has no report by today's checks, the smallest first."""
    stored = listings.listed_datasets().exclude(stored_file="").exclude(file_hash="")
    done = stored_reports.current().filter(checks_version=checks_version())
    return stored.exclude(pk__in=done.values("dataset")).order_by("size")


def unshown() -> QuerySet[ValidationReport]:
    """Returns the reports whose results the dataset core does not have yet."""
    return stored_reports.current().filter(dataset__in=listings.listed_datasets(), dataset__validation__isnull=True)


def is_due() -> bool:
    """Returns whether there is something to validate or to show, and no indexing that should come first."""
    release_dead()
    if Run.objects.filter(lock=LOCK).exists() or not _is_ledger_at_rest():
        return False
    return unvalidated().exists() or unshown().exists()


def _is_ledger_at_rest() -> bool:
    return not Run.objects.filter(area=index_state.LOCK, finished=None).exists() and not pending.exists()


def validate_in_background(seconds: float) -> dict[str, int]:
    """Validate files until the time is up or indexing begins. Returns how many, and how many are left."""
    deadline = time.monotonic() + seconds
    with tracked("validate datasets", LOCK) as tracker:
        datasets = list(unvalidated())
        tracker.phase("Validating", len(datasets))
        checker, validated = Checker(), 0
        for dataset in datasets:
            stored_reports.make(dataset, checker)
            validated += 1
            tracker.advance()
            if time.monotonic() > deadline or not _is_ledger_at_rest():
                break
        show_results()
        tracker.summary = {"validated": validated, "left": len(datasets) - validated}
    return tracker.summary


def validate_now(datasets: QuerySet[Dataset]) -> int:
    """Validate the datasets' files in this process, with a progress bar, and return how many there were."""
    chosen = list(datasets)
    if chosen:
        checker = Checker()
        with progress_bar() as show:
            for done, dataset in enumerate(chosen, 1):
                stored_reports.make(dataset, checker)
                show("Validating", done, len(chosen))
    show_results()
    return len(chosen)


def show_results() -> None:
    """Put the new results into the dataset core, unless indexing is under way or unfinished. They then come later."""
    if not unshown().exists() or not _is_ledger_at_rest() or not rebuilding.is_current(DATASET_CORE):
        return
    try:
        # Only the holder of this lock writes the dataset core. As a catching up, the run hides no unfinished job.
        with tracked(index_state.SHOWING_VALIDATION, index_state.LOCK, task=CATCH_UP):
            for chunk in chunks(list(unshown().values_list("dataset", flat=True))):
                _show(chunk)
    except Busy:
        return


def _show(chunk: list[int]) -> None:
    datasets = []
    for report in unshown().filter(dataset__in=chunk).select_related("dataset__publisher").iterator(20):
        report.dataset.validation = stored_reports.result_of(report)
        datasets.append(report.dataset)
    with BatchWriter(get_solr()) as writer:
        writer.add("dataset", map(dataset_document, datasets))
    get_solr().commit("dataset")
    # Last, so that after a crash they are shown again.
    Dataset.objects.bulk_update(datasets, ["validation"], batch_size=200)
