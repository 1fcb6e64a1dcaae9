"""Nothing here is redelivered or retried by Celery: `catch_up` finishes whatever a task left undone."""

from celery import shared_task

from hdx_adapter.jobs import bulk
from hdx_adapter.remote import searches
from iaticloud.runs.tracking import Busy
from iaticloud.text.flags import flag


@shared_task
def harvest(
    search: str = "", country: str | list[str] = "", organisation: str | list[str] = "", each_resource: bool = False
) -> dict[str, int]:
    """Register every package that matches all the terms, and return the counts."""
    filters = searches.filters(country or "", organisation or "")
    return bulk.harvest(bulk.plan_harvest(search or "", filters, flag(each_resource)))


@shared_task
def refresh() -> dict[str, int]:
    """Fetch every dataset's package again, finish the open harvests, and return the counts."""
    return bulk.refresh()


@shared_task
def catch_up(wait: bool = False) -> dict[str, int]:
    """Finish what faults left undone, and return the counts. Unless `wait`, give way to a running HDX job."""
    try:
        return bulk.catch_up(wait)
    except Busy:
        return {}


@shared_task
def rebuild() -> dict[str, int]:
    """Fill the `hdx` core anew from the database, and return the number of documents."""
    return bulk.rebuild()
