"""Brings the stored rates up to date from the IMF."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import timedelta

from django.conf import settings

from iaticloud.errors import Refused
from iaticloud.runs.tracking import Tracker, tracked
from legacy_currency_convert import months
from legacy_currency_convert.jobs import storing
from legacy_currency_convert.models import MonthlyAverage, Revision
from legacy_currency_convert.sources import AVERAGE, SDMX

logger = logging.getLogger(__name__)

# Countries report up to years late. Older months change seldom, so the whole history is fetched less often.
SDMX_MONTHS = 36
HISTORY_EVERY = timedelta(days=30)
PAGE_MONTHS = 12
FIRST_PAGE = "2003-04"


def has_imf_rates() -> bool:
    """Tell whether any rate is stored, beyond the ECB's that come with the product."""
    return MonthlyAverage.objects.exists()


def update_rates(notify: bool = True, in_background: bool = True) -> dict[str, int]:
    """Store what either source gives. Raises `Refused`, and changes nothing, when neither gives a rate."""
    if not settings.IMF_SDMX_URL and not settings.IMF_TSV_URL:
        raise Refused("Both IMF sources are switched off: IMF_SDMX_URL and IMF_TSV_URL are empty.")
    with tracked("update exchange rates", lock="rates", wait=True) as tracker:
        changes, failures = _update(tracker)
        counts = asdict(changes) | {"failures": len(failures)}
        tracker.summary |= counts
    if changes and notify:
        storing.announce(in_background)
    return counts


def _update(tracker: Tracker) -> tuple[storing.Changes, list[str]]:
    # Imported here, since every sync loads this module and few of them fetch.
    from legacy_currency_convert.jobs import imf

    tracker.phase("Fetching")
    since = _sdmx_since()
    requests = []
    with ThreadPoolExecutor() as pool:
        if settings.IMF_SDMX_URL:
            requests.append(pool.submit(imf.fetch_sdmx, since))
        if settings.IMF_TSV_URL:
            requests.append(pool.submit(imf.fetch_pages, _pages_wanted()))
    rates = [rate for request in requests for rate in request.result().rates]
    failures = [failure for request in requests for failure in request.result().failures]
    tracker.summary["causes"] = failures
    if not rates:
        raise Refused(f"The IMF gave no rates, so the stored ones stay. {' '.join(failures[:3])}")
    for failure in failures:
        logger.warning(failure)
    tracker.phase("Storing")
    changes = storing.store(rates, downloaded=True)
    if since is None and any(rate.source == SDMX.name for rate in rates):
        Revision.objects.update(history_fetched=months.today())
    return changes, failures


def _sdmx_since() -> str | None:
    today = months.today()
    is_recent = Revision.objects.filter(history_fetched__gt=today - HISTORY_EVERY).exists()
    if is_recent and MonthlyAverage.objects.filter(source=SDMX.name).exists():
        return months.shifted(months.month_of(today), -SDMX_MONTHS)
    return None


def _pages_wanted() -> list[str]:
    """Newest first: this month and the last, the others of the past year that are missing, and any that is open."""
    running = months.month_of(months.today())
    recent = [months.shifted(running, -back) for back in range(PAGE_MONTHS + 1)]
    averages = MonthlyAverage.objects.filter(source=AVERAGE.name).values_list("month", flat=True).distinct()
    # Every page has the dollar, so its row stands for the page. A file that gives no days may have frozen a month.
    done = set(averages.filter(currency="USD", final=True, days__gt=0, month__gte=recent[-1]))
    still_open = averages.filter(currency="USD", final=False, month__gte=FIRST_PAGE)
    return sorted({*recent[:2], *(set(recent) - done), *still_open.order_by("-month")[:PAGE_MONTHS]}, reverse=True)
