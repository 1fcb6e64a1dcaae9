"""Gets queued references answered: by the Celery workers when they are up, otherwise in this process.

The database says what is queued, and a message only names rows. So a lost message loses nothing, and a repeated one
doubles nothing.
"""

import time
from collections.abc import Sequence
from contextlib import nullcontext

from django.conf import settings
from kombu.exceptions import ChannelError

from iaticloud.celery import app
from iaticloud.console.terminal import ShowProgress
from iaticloud.runs import tracking
from iaticloud.runs.pool import InlinePool, process_pool
from iaticloud.search import solr_running
from iaticloud.stack import dispatch, heartbeats
from iaticloud.storage.database import chunks
from reference_pipeline.models.pipeline import Resolved

QUEUE = "task_process_reference"
TASK = "reference_pipeline.tasks.task_process_reference"
BATCH = 250
PHASE = "Resolving references"
# A command whose workers answer nothing for this long does the rest itself, and so meets whatever stopped them.
PATIENCE_SECONDS = 10


def workers_are_up() -> bool:
    """Returns whether a Celery worker has lately reported for work."""
    notes = heartbeats.notes()
    return bool(notes and notes["worker-work"])


def send(ids: Sequence[int]) -> None:
    """Sends the references to the workers in batches. Raises `QueueDown` if Redis does not take them."""
    for batch in chunks(ids, BATCH):
        dispatch.queue(TASK, {"ids": batch})


def send_queued() -> int:
    """Send again whatever is still queued, unless the workers have messages waiting that may name it."""
    ids = list(Resolved.objects.filter(state=Resolved.State.QUEUED).order_by("pk").values_list("pk", flat=True))
    if not ids or _messages_waiting():
        return 0
    send(ids)
    return len(ids)


def _messages_waiting() -> int:
    with app.connection_for_read() as connection:
        try:
            return connection.default_channel.queue_declare(QUEUE, passive=True).message_count
        except ChannelError:
            return 0  # Redis keeps no empty list


def finish(ids: Sequence[int], show: ShowProgress | None = None) -> None:
    """Returns once they are all answered. On an outage it raises, and the rest stay queued."""
    if ids and workers_are_up():
        try:
            send(ids)
        except dispatch.QueueDown:
            pass
        else:
            _wait(ids, show)
        waiting = set(Resolved.objects.filter(state=Resolved.State.QUEUED).values_list("pk", flat=True))
        ids = [pk for pk in ids if pk in waiting]
    if ids:
        _answer_here(ids, show)


def _wait(ids: Sequence[int], show: ShowProgress | None) -> None:
    waiting = Resolved.objects.filter(state=Resolved.State.QUEUED, pk__range=(min(ids), max(ids)))
    fewest, moved = len(ids), time.monotonic()
    with tracking.tracked("Resolve references", show=show) as tracker:
        tracker.phase(f"{PHASE} on the workers", len(ids))
        while fewest and time.monotonic() - moved < PATIENCE_SECONDS:
            time.sleep(0.05 if fewest < 10_000 else 1)
            left = min(fewest, waiting.count())
            tracker.advance(fewest - left)
            if left < fewest:
                fewest, moved = left, time.monotonic()


def _answer_here(ids: Sequence[int], show: ShowProgress | None) -> None:
    from reference_pipeline.pipeline.answering import answer

    is_large = len(ids) > 2 * BATCH and settings.WORKERS > 1
    with (
        nullcontext() if settings.REFERENCES_RESOLVER_URL else solr_running(),
        process_pool() if is_large else nullcontext(InlinePool()) as pool,
        tracking.tracked("Resolve references", show=show) as tracker,
    ):
        tracker.phase(PHASE, len(ids))
        for answered in pool.run(tracker, answer, chunks(ids, BATCH)):
            tracker.advance(answered)
        tracker.summary["references"] = tracker.run.done
