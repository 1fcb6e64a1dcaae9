from contextlib import suppress

from django.conf import settings
from kombu.exceptions import ChannelError

from iaticloud.celery import app
from iaticloud.runs import cancel_all


def revoke_everything() -> dict[str, int]:
    """Cancel the runs, empty every queue, and revoke what workers hold but have not started."""
    counts = {"runs_cancelled": cancel_all(), "tasks_removed": 0}
    with app.connection_for_write() as connection:
        # By name: inside a worker, `control.purge` knows only that worker's own queues.
        for name in settings.CELERY_TASK_QUEUES:
            with suppress(ChannelError):
                counts["tasks_removed"] += connection.default_channel.queue_purge(name) or 0
    inspector = app.control.inspect(timeout=0.5)
    held = [task["id"] for tasks in (inspector.reserved() or {}).values() for task in tasks]
    held += [task["request"]["id"] for tasks in (inspector.scheduled() or {}).values() for task in tasks]
    if held:
        app.control.revoke(held)
    counts["tasks_removed"] += len(held)
    return counts
