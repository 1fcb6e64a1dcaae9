"""Stores the GDP deflator, from a file or from the World Bank. Totals read it when asked, so nothing is re-indexed."""

import logging
from pathlib import Path
from urllib.parse import urlencode

from django.conf import settings

from iaticloud.errors import Refused
from iaticloud.http.downloads import download
from iaticloud.runs.tracking import tracked
from legacy_currency_convert.jobs.importing import content_of
from legacy_currency_convert.models import DeflatorSeries
from legacy_currency_convert.prices import deflator, files, world_bank_reply
from legacy_currency_convert.prices.figures import Figure, deflator_from
from legacy_currency_convert.prices.series import Deflator
from legacy_currency_convert.reading import cells

logger = logging.getLogger(__name__)

WORLD_BANK = "the World Bank"
MAX_REPLY_BYTES = 8 << 20
MAX_PAGES = 100


def import_file(path: Path) -> Deflator:
    """Store the file's series in place of the one in use, and return it. A bad file changes nothing."""
    try:
        series = files.read(content_of(path))
    except Refused as error:
        raise Refused(f"{path}: {error} Nothing was imported.") from None
    # A name that is not UTF-8 could not be stored.
    name = path.name.encode(errors="replace").decode()
    _store(series, f"the file {name[:150]}")
    return series


def update() -> dict[str, int]:
    """Fetch the World Bank's series. It replaces the stored one, unless that would lose a year."""
    if not settings.WORLD_BANK_DEFLATOR_URL:
        raise Refused("Fetching the GDP deflator is switched off: WORLD_BANK_DEFLATOR_URL is empty.")
    with tracked("update the GDP deflator", lock="prices", wait=True) as tracker:
        try:
            series = deflator_from(_fetched_figures())
        except Refused as error:
            raise Refused(f"The World Bank gave no usable series, so the one in use stays. {error}") from None
        lost = _stored_years_missing_from(series)
        if lost:
            tracker.summary["note"] = f"The stored series stays, since the World Bank's has no figure for {lost[-1]}."
            logger.warning(tracker.summary["note"])
        else:
            _store(series, WORLD_BANK)
        counts = {"fetched": len(series.years), "stored": 0 if lost else len(series.years)}
        tracker.summary |= counts
    return counts


def use_built_in() -> None:
    """Delete the stored series."""
    DeflatorSeries.objects.all().delete()


def _fetched_figures() -> list[Figure]:
    first = _fetch_page(1)
    if first.pages > MAX_PAGES:
        raise Refused(f"Its reply has {first.pages:,} pages, and at most {MAX_PAGES} are read.")
    others = [_fetch_page(number) for number in range(2, first.pages + 1)]
    if any(page.pages != first.pages for page in others):
        raise Refused("Its reply changed between two pages.")
    return [figure for page in (first, *others) for figure in page.figures]


def _fetch_page(number: int) -> world_bank_reply.Page:
    url = settings.WORLD_BANK_DEFLATOR_URL
    separator = "&" if "?" in url else "?"
    address = url + separator + urlencode({"format": "json", "per_page": 1000, "page": number})
    content = b"".join(download(address, max_bytes=MAX_REPLY_BYTES, max_seconds=120))
    return world_bank_reply.read(cells.text_of(content))


def _stored_years_missing_from(series: Deflator) -> list[int]:
    if not DeflatorSeries.objects.exists():
        return []
    return [year for year in deflator.current().years if not series.covers(year)]


def _store(series: Deflator, origin: str) -> None:
    columns = {"first_year": series.first_year, "indexes": list(series.indexes), "origin": origin}
    DeflatorSeries.objects.update_or_create(pk=1, defaults=columns)
