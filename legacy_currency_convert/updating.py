"""Brings the stored rates up to date from the IMF."""

import logging
from dataclasses import asdict

from django.conf import settings

from iaticloud.downloads import download
from iaticloud.errors import Refused
from legacy_currency_convert import storing
from legacy_currency_convert.models import MonthlyAverage
from legacy_currency_convert.reading import formats

logger = logging.getLogger(__name__)


def has_imf_rates() -> bool:
    return MonthlyAverage.objects.exists()


def update_rates(notify: bool = True, in_background: bool = True) -> dict[str, int]:
    """Raises `Refused` when no source gave any rate."""
    if not settings.IMF_SDMX_URL:
        raise Refused("No IMF source is set.")
    reading = formats.read(b"".join(download(settings.IMF_SDMX_URL, max_bytes=64 << 20)))
    changes = storing.store(reading.rates, downloaded=True)
    if changes and notify:
        storing.announce(in_background)
    return asdict(changes)
