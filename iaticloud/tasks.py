from celery import shared_task

from iaticloud.runs import steps


@shared_task(ignore_result=True, track_started=False, store_errors_even_if_ignored=True)
def perform_step(step_id: int) -> None:
    """Do one step of a run."""
    steps.perform(step_id)
