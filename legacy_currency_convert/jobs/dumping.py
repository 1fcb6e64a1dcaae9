"""Writes the monthly averages as one JSON file."""

from pathlib import Path

import orjson
from django.core.files.storage import default_storage

from iaticloud.storage.atomic_files import write_atomically
from legacy_currency_convert.converting.conversion import Quote
from legacy_currency_convert.converting.corrections import DOLLAR, SDR
from legacy_currency_convert.converting.rates import load_corrections, load_table
from legacy_currency_convert.models import MonthlyAverage
from legacy_currency_convert.sources import AVERAGE, SDMX

NAME = "currency_monthlyaverage.json"


def dump_rates(path: Path | None = None) -> dict[str, int | str]:
    """Write the averages in SDR per unit, one for each currency and month, to the path or else to the file storage."""
    entries = dump_entries()
    content = orjson.dumps(entries)
    try:
        path = path or Path(default_storage.path(NAME))
    except NotImplementedError:
        # An object store shows an upload only when it is complete.
        with default_storage.open(NAME, "wb") as file:
            file.write(content)
    else:
        write_atomically(path, [content])
    return {"rates": len(entries), "file": str(path or NAME)}


def dump_entries() -> list[dict[str, int | str | float]]:
    """The dump's rows, by month and currency: the preferred average, or the correction that stands in for it."""
    figures = _preferred_averages()
    _apply_corrections(figures)
    return [
        {"year": int(month[:4]), "month": int(month[5:]), "currency_id": currency, "value": value}
        for (month, currency), value in sorted(figures.items())
    ]


def _preferred_averages() -> dict[tuple[str, str], float]:
    figures = {}
    # Each overwrites the one before: a final average beats an open one, and then the daily mean beats the API's.
    for final in (False, True):
        for source in (SDMX, AVERAGE):
            rows = MonthlyAverage.objects.filter(source=source.name, final=final)
            for month, currency, value in rows.values_list("month", "currency", "value"):
                figures[month, currency] = value
    return figures


def _apply_corrections(figures: dict[tuple[str, str], float]) -> None:
    table = load_table()
    in_dollars = []
    for currency, by_month in load_corrections().items():
        for month, correction in by_month.items():
            if correction.base == SDR:
                figures[month, currency] = correction.value
            else:
                in_dollars.append((month, currency, correction.value))
    for month, currency, value in in_dollars:
        # By the dump's own dollar where it has one, so that its reader arrives at the pinned rate again.
        dollar = table.quote(DOLLAR, SDR, month)
        if isinstance(dollar, Quote):
            figures[month, currency] = value * figures.get((month, DOLLAR), dollar.rate)
