from celery import shared_task

from legacy_currency_convert.jobs import prices
from legacy_currency_convert.jobs.dumping import dump_rates
from legacy_currency_convert.jobs.updating import update_rates


@shared_task(acks_late=True)
def update_exchange_rates() -> dict[str, int]:
    """Fetch and store the IMF's newest rates, and return the counts."""
    return update_rates()


@shared_task(acks_late=True)
def dump_exchange_rates() -> dict[str, int | str]:
    """Write the monthly averages to the file storage, and return their number and the file's name."""
    return dump_rates()


@shared_task(acks_late=True)
def update_prices() -> dict[str, int]:
    """Fetch the GDP deflator from the World Bank, and return how many years were fetched and stored."""
    return prices.update()
