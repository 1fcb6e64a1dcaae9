from celery import shared_task

from legacy_currency_convert.jobs.dumping import dump_rates
from legacy_currency_convert.jobs.updating import update_rates


@shared_task(acks_late=True)
def update_exchange_rates() -> dict[str, int]:
    return update_rates()


@shared_task(acks_late=True)
def dump_exchange_rates() -> dict[str, int | str]:
    return dump_rates()
