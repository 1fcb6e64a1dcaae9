"""Fetches the IMF's two sources. Nothing here touches the database."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode

from django.conf import settings

from iaticloud.errors import Refused, SourceDown
from iaticloud.http.downloads import download
from legacy_currency_convert import months
from legacy_currency_convert.reading import formats
from legacy_currency_convert.reading.rows import Rate
from legacy_currency_convert.sources import SOURCES

MAX_SDMX_BYTES, MAX_PAGE_BYTES = 128 << 20, 2 << 20
# The dollar has always been worth between 0.6 and 1.06 SDR.
_PLAUSIBLE_DOLLAR = 0.4, 1.15


@dataclass
class Fetched:
    rates: list[Rate] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def fetch_sdmx(since: str | None) -> Fetched:
    """Fetch every country's rates in one request: from the month `since` on, or else all of them."""
    query, headers = {"attributes": "SCALE"}, {"Accept": "application/json"}
    if since:
        query["c[TIME_PERIOD]"] = f"ge:{since}"
    if settings.IMF_SDMX_KEY:
        headers["Ocp-Apim-Subscription-Key"] = settings.IMF_SDMX_KEY
    try:
        if rates := _get(settings.IMF_SDMX_URL, query, MAX_SDMX_BYTES, headers):
            return Fetched(rates)
    except Refused as error:
        return Fetched(failures=[f"SDMX API: {error}"])
    return Fetched(failures=["SDMX API: The reply holds no rates."])


def fetch_pages(wanted: Sequence[str]) -> Fetched:
    """Fetch each month's page, with a pause between. A server that refuses or fails is not asked for the rest."""
    fetched = Fetched()
    for position, month in enumerate(wanted):
        if position:
            time.sleep(settings.IMF_PAUSE_SECONDS)
        query = {"SelectDate": months.last_day(month).isoformat(), "reportType": "SDRCV", "tsvflag": "Y"}
        try:
            fetched.rates += _get(settings.IMF_TSV_URL, query, MAX_PAGE_BYTES, {})
        except Refused as error:
            fetched.failures.append(f"TSV page for {month}: {error}")
            if isinstance(error, SourceDown):
                break
    if not fetched.rates and not fetched.failures:
        fetched.failures.append("TSV page: The replies hold no rates.")
    return fetched


def _get(url: str, query: dict[str, str], max_bytes: int, headers: dict[str, str]) -> list[Rate]:
    separator = "&" if "?" in url else "?"
    address = url + separator + urlencode(query)
    # The first sync waits for the rates, and should not wait minutes for a silent host.
    pieces = download(address, max_bytes=max_bytes, max_seconds=300, headers=headers, patient=False)
    rates = formats.read(b"".join(pieces), downloaded=True).rates
    low, high = _PLAUSIBLE_DOLLAR
    for rate in rates:
        if rate.currency == "USD" and SOURCES[rate.source].base == "XDR" and not low <= rate.value <= high:
            raise Refused(f"It puts the dollar at {rate.value:g} SDR in {rate.month}, which cannot be right.")
    return rates
