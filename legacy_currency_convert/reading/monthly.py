"""Files with one rate a row: the two monthly CSV forms and the JSON dump."""

from typing import Any

from iaticloud.errors import Refused
from legacy_currency_convert.reading import cells
from legacy_currency_convert.reading.rows import Reading
from legacy_currency_convert.sources import AVERAGE, MONTH_END

# By the column that holds the rate: its source, and whether it is units per base currency.
FORMS = {"sdr_per_unit": (AVERAGE, False), "units_per_usd": (MONTH_END, True)}


def read_csv(header: list[str], body: list[tuple[int, list[str]]]) -> Reading:
    """Read numbered rows with a month, a currency and a rate. Those marked as a problem are skipped."""
    form = _rate_column(header)
    source, per_base = FORMS[form]
    month, currency, value = map(header.index, ("month", "currency", form))
    problem = header.index("problem") if "problem" in header else None
    needed, width = max(month, currency, value) + 1, max(index for index, name in enumerate(header) if name) + 1
    number = cells.number_reader(row[value] for _, row in body if len(row) > value)
    reading = Reading()
    for line, row in body:
        try:
            if len(row) < needed or (len(row) > width and "".join(row[width:]).strip()):
                raise Refused(f"it has {len(row)} cells, and the header has {width}.")
            if problem is not None and len(row) > problem and row[problem].strip():
                reading.skipped["marked as a problem"] += 1
                continue
            reading.add(source, cells.currency(row[currency]), cells.month(row[month]), number(row[value]), per_base)
        except Refused as error:
            raise Refused(f"Line {line}: {error}") from None
    return reading


def _rate_column(header: list[str]) -> str:
    named = [name for name in header if name in FORMS]
    if len(named) != 1 or header.count("month") != 1 or header.count("currency") != 1:
        raise Refused("The header needs month, currency and either sdr_per_unit or units_per_usd, each once.")
    return named[0]


def read_dump(entries: list[Any]) -> Reading:
    """Read the entries of a JSON dump, as `dump_rates` writes it."""
    reading = Reading()
    number = cells.number_reader(["0.5"])
    for position, entry in enumerate(entries, 1):
        try:
            month = cells.month("-".join(str(entry[part]).removesuffix(".0") for part in ("year", "month")))
            reading.add(AVERAGE, cells.currency(str(entry["currency_id"])), month, number(str(entry["value"])))
        except (KeyError, TypeError):
            raise Refused(f"Entry {position} needs year, month, currency_id and value.") from None
        except Refused as error:
            raise Refused(f"Entry {position}: {error}") from None
    return reading
