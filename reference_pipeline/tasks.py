from contextlib import suppress

from celery import shared_task
from django.conf import settings

from iaticloud import rebuilding
from iaticloud.runs import tracking
from reference_pipeline.cores import BIBLIOGRAPHY
from reference_pipeline.pipeline import delivery


@shared_task(ignore_result=True, store_errors_even_if_ignored=True, track_started=False)
def task_process_reference(ids: list[int]) -> dict[str, int]:
    """Resolve these references, if they are still queued. After an outage, the periodic retry sends them again."""
    from reference_pipeline.pipeline import answering

    return {"answered": answering.answer(ids)}


@shared_task
def retry_queued_references() -> dict[str, int]:
    """Send every reference that is still queued to the workers again."""
    return {"sent": delivery.send_queued()}


@shared_task
def catch_up() -> dict[str, int]:
    """Rebuild the bibliography core if an upgrade has changed its schema."""
    from reference_pipeline.catalogue import loading

    if rebuilding.is_outdated(BIBLIOGRAPHY):
        # Whoever holds the lock is rebuilding it already.
        with suppress(tracking.Busy):
            return {"written": loading.rebuild(wait=False)}
    return {}


@shared_task
def scan_reference_folder() -> dict[str, int]:
    """Read the files in REFERENCES_FOLDER that are new or changed, and queue their references."""
    from reference_pipeline.parsing.files import SOURCE_EXTENSIONS
    from reference_pipeline.pipeline import discovery, intake

    if settings.REFERENCES_FOLDER.parent == settings.HOME:
        settings.REFERENCES_FOLDER.mkdir(exist_ok=True)
    taken = intake.Intake()
    if paths := intake.changed(discovery.files_under(settings.REFERENCES_FOLDER, SOURCE_EXTENSIONS)):
        with tracking.tracked("Scan the reference folder", lock="reference folder") as tracker:
            # A scan that held the lock until just now may have read some of them.
            paths = intake.changed(paths)
            tracker.phase("Reading files", len(paths))
            taken = intake.take(paths, tracker.advance)
            tracker.summary.update(taken.counts)
        delivery.send(taken.queued)
    return taken.counts
