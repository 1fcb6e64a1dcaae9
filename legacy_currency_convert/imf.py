"""Fetches the IMF's two sources. Nothing here touches the database."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlencode

import requests
from django.conf import settings

from iaticloud.downloads import USER_AGENT, download, origin
from iaticloud.errors import Refused, SourceDown
from legacy_currency_convert import months
from legacy_currency_convert.reading import formats
from legacy_currency_convert.reading.rows import Rate
from legacy_currency_convert.sources import SOURCES

MAX_SDMX_BYTES, MAX_PAGE_BYTES = 128 << 20, 2 << 20
PROBE_SECONDS = 8
# The dollar has always been worth between 0.6 and 1.06 SDR.
_PLAUSIBLE_DOLLAR = 0.4, 1.15


@dataclass
class Fetched:
    rates: list[Rate] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def fetch_sdmx(since: str | None) -> Fetched:
    """Every country in one request."""
    query = {"attributes": "SCALE"} | ({"c[TIME_PERIOD]": f"ge:{since}"} if since else {})
    key = {"Ocp-Apim-Subscription-Key": settings.IMF_SDMX_KEY} if settings.IMF_SDMX_KEY else {}
    try:
        _require_answer(settings.IMF_SDMX_URL)
        rates = _get(settings.IMF_SDMX_URL, query, MAX_SDMX_BYTES, {"Accept": "application/json", **key})
    except Refused as error:
        return Fetched(failures=[f"SDMX API: {error}"])
    return Fetched(rates, [] if rates else ["SDMX API: The reply holds no rates."])


def fetch_pages(wanted: Sequence[str]) -> Fetched:
    """One request a month, with a pause between. A server that refuses or fails is not asked for the rest."""
    fetched = Fetched()
    try:
        _require_answer(settings.IMF_TSV_URL)
    except Refused as error:
        return Fetched(failures=[f"TSV page: {error}"])
    for position, month in enumerate(wanted):
        time.sleep(settings.IMF_PAUSE_SECONDS if position else 0)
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


def _require_answer(url: str) -> None:
    """A download waits minutes for a silent host, and the first sync would wait with it. Any status will do."""
    try:
        requests.head(origin(url), headers={"User-Agent": USER_AGENT}, timeout=PROBE_SECONDS).close()
    except (requests.RequestException, ValueError) as error:
        raise Refused(f"The host does not answer ({type(error).__name__}).") from None


def _get(url: str, query: dict[str, str], max_bytes: int, headers: dict[str, str]) -> list[Rate]:
    address = url + ("&" if "?" in url else "?") + urlencode(query)
    content = b"".join(download(address, max_bytes=max_bytes, max_seconds=300, headers=headers))
    rates = formats.read(content, downloaded=True).rates
    low, high = _PLAUSIBLE_DOLLAR
    for rate in rates:
        if rate.currency == "USD" and SOURCES[rate.source].base == "XDR" and not low <= rate.value <= high:
            raise Refused(f"It puts the dollar at {rate.value:g} SDR in {rate.month}, which cannot be right.")
    return rates
