"""Converts activities again when exchange rates change."""

import sys

from direct_indexing.jobs.job import command_job
from direct_indexing.models import Entry
from iaticloud.celery import app
from iaticloud.search import solr_running


def reconvert(in_background: bool) -> None:
    """Write again what changed rates have outdated, here and now or by queuing a task."""
    if not Entry.objects.exists():
        return
    if in_background:
        app.send_task("direct_indexing.tasks.catch_up")
        return
    with solr_running(), command_job("convert again") as job:
        written = job.finish()["written"]
    count = written["activity"] + written["organisation"]
    print(f"Converted {count} activities and organisations again.", file=sys.stderr)
