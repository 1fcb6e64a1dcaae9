import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from celery import shared_task
from django.conf import settings
from django.core.files.storage import default_storage

from iaticloud import rebuilding
from iaticloud.errors import Refused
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
def follow_changes() -> dict[str, int]:
    """Count the citations again if links have changed, and retry what a grown catalogue can now resolve."""
    from reference_pipeline.pipeline import citations, rematching

    counts = {}
    # The changes stay noted for the next time.
    with suppress(tracking.Busy):
        queued = rematching.queue_matchable(wait=False)
        delivery.send(queued)
        counts = {"retried": len(queued), "recounted": citations.recount()}
    return counts


@shared_task
def load_uploaded_catalogue(stored: str, name: str) -> dict[str, int]:
    """Load a catalogue file that was uploaded in the admin, delete it, and retry what it can resolve."""
    from reference_pipeline.catalogue import loading
    from reference_pipeline.pipeline import rematching

    if Path(stored).parent.name != loading.UPLOADS_FOLDER or not default_storage.exists(stored):
        raise Refused("This upload is no longer stored. Upload the file again.")
    try:
        with default_storage.open(stored) as upload, tempfile.NamedTemporaryFile(dir=settings.HOME) as copy:
            shutil.copyfileobj(upload, copy)
            copy.flush()
            loaded = loading.load([Path(copy.name)])
    finally:
        default_storage.delete(stored)
    queued = rematching.queue_matchable()
    delivery.send(queued)
    if loaded.problems:
        raise Refused(f"{loaded.read:,} records were loaded. {loaded.refusal().replace(copy.name, name)}")
    return {"read": loaded.read, "added": loaded.added, "retried": len(queued)}


@shared_task
def scan_reference_folder() -> dict[str, int]:
    """Read the files in REFERENCES_FOLDER that are new or changed, and queue their references."""
    from reference_pipeline.parsing.files import SOURCE_EXTENSIONS
    from reference_pipeline.pipeline import departures, discovery, intake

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
    departures.withdraw_deleted(settings.REFERENCES_FOLDER)
    delivery.send(taken.queued)
    return taken.counts
