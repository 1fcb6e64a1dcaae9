from pathlib import Path

import orjson
from django.core.files.storage import default_storage

from iaticloud.files import write_atomically
from legacy_currency_convert.models import MonthlyAverage
from legacy_currency_convert.sources import AVERAGE, SDMX

NAME = "currency_monthlyaverage.json"


def dump_rates(path: Path | None = None) -> dict[str, int | str]:
    """Write the averages in SDR per unit, one for each currency and month, to the path or else to the file storage."""
    rows = MonthlyAverage.objects.filter(source__in=(AVERAGE.name, SDMX.name))
    best: dict[tuple[str, str], tuple[tuple[bool, bool], float]] = {}
    for month, currency, source, final, value in rows.values_list("month", "currency", "source", "final", "value"):
        ranked = (final, source == AVERAGE.name), value
        best[month, currency] = max(ranked, best.get((month, currency), ranked))
    content = orjson.dumps(
        [
            {
                "year": int(month[:4]),
                "month": int(month[5:]),
                "currency_id": currency,
                "value": best[month, currency][1],
            }
            for month, currency in sorted(best)
        ]
    )
    try:
        path = path or Path(default_storage.path(NAME))
    except NotImplementedError:
        # An object store shows an upload only when it is complete.
        with default_storage.open(NAME, "wb") as file:
            file.write(content)
    else:
        write_atomically(path, [content])
    return {"rates": len(best), "file": str(path or NAME)}
