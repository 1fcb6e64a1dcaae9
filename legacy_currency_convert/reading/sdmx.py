"""Replies of the IMF's SDMX API, in JSON, CSV and XML."""

from collections.abc import Iterable
from typing import Any

from lxml import etree

from iaticloud.errors import Refused
from legacy_currency_convert import sources
from legacy_currency_convert.reading import areas, cells
from legacy_currency_convert.reading.rows import Reading, is_usable

DIMENSIONS = ("COUNTRY", "INDICATOR", "TYPE_OF_TRANSFORMATION", "FREQUENCY")
_SOURCES = {
    ("PA_RT", "XDR"): sources.SDMX,
    ("PA_RT", "USD"): sources.AVERAGE_USD,
    ("EOP_RT", "XDR"): sources.MONTH_END_SDR,
    ("EOP_RT", "USD"): sources.MONTH_END,
}
# A_B is units of A per one B, and XDC is the country's own money. Each gives the currency (None for XDC), the base,
# and whether it is units per base. A reply may hold one rate both ways round: the first listed here is used.
_INDICATORS = {
    "XDC_XDR": (None, "XDR", True),
    "XDC_USD": (None, "USD", True),
    "XDR_XDC": (None, "XDR", False),
    "USD_XDC": (None, "USD", False),
    "USD_XDR": ("USD", "XDR", True),
    "XDR_USD": ("USD", "XDR", False),
}

# A series' values of DIMENSIONS, and its periods with their figures.
_Series = tuple[tuple[str, ...], list[tuple[str, str]]]


def read_json(message: dict[str, Any]) -> Reading:
    """Read the monthly rates of an SDMX reply in JSON."""
    try:
        data = message["data"]
        found: list[_Series] = []
        for data_set in data["dataSets"]:
            if not data_set.get("series"):
                continue
            dimensions = data["structures"][data_set.get("structure", 0)]["dimensions"]
            periods = [period.get("value") or period["id"] for period in dimensions["observation"][0]["values"]]
            for key, series in data_set["series"].items():
                positions = zip(dimensions["series"], key.split(":"), strict=True)
                ids = {dimension["id"]: dimension["values"][int(index)]["id"] for dimension, index in positions}
                figures = [
                    (str(periods[int(index)]), str(observation[0] if observation else ""))
                    for index, observation in (series.get("observations") or {}).items()
                ]
                found.append((tuple(str(ids.get(name, "")) for name in DIMENSIONS), figures))
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Refused("It is JSON, but neither an SDMX reply nor a dump of rates.") from None
    return _read(found)


def read_csv(header: list[str], body: list[tuple[int, list[str]]]) -> Reading:
    """Read the monthly rates of an SDMX reply in CSV, from its header and numbered rows."""
    names = [name.lower() for name in (*DIMENSIONS, "TIME_PERIOD", "OBS_VALUE")]
    if missing := [name.upper() for name in names if name not in header]:
        raise Refused(f"The header lacks {', '.join(missing)}.")
    *key, period, value = map(header.index, names)
    found: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for line, row in body:
        # A figure in the last cell of a short row may have lost digits.
        if len(row) < min(len(header), max(*key, period, value) + 2):
            raise Refused(f"Line {line} is cut off.")
        if row[period].strip():
            found.setdefault(tuple(row[index].strip().upper() for index in key), []).append((row[period], row[value]))
    return _read(found.items())


def read_xml(root: etree._Element) -> Reading:
    """Read the monthly rates of an SDMX reply in XML."""
    return _read(
        (
            tuple(series.get(name, "") for name in DIMENSIONS),
            [(each.get("TIME_PERIOD", ""), each.get("OBS_VALUE", "")) for each in series.iter("{*}Obs")],
        )
        for series in root.iter("{*}Series")
    )


def _read(every_series: Iterable[_Series]) -> Reading:
    reading = Reading()
    wanted = []
    for (area, indicator, kind, frequency), figures in every_series:
        if frequency == "M" and indicator in _INDICATORS and kind in ("PA_RT", "EOP_RT"):
            wanted.append((list(_INDICATORS).index(indicator), area, indicator, kind, figures))
        elif figures:
            reading.skipped["not a monthly rate against the SDR or the dollar"] += len(figures)
    wanted.sort(key=lambda series: series[0])
    number = cells.number_reader(figure for *_, figures in wanted for _, figure in figures)
    givers: dict[tuple[str, str, str], tuple[str, str]] = {}
    for _, area, indicator, kind, figures in wanted:
        named, base, per_base = _INDICATORS[indicator]
        source = _SOURCES[kind, base]
        for period, figure in figures:
            month, value = cells.month(period), number(figure)
            currency = named or areas.currency_of(area, month)
            if currency is None:
                reading.skipped["the country does not stand for a currency"] += 1
            elif givers.get(key := (currency, source.name, month)) in (None, (area, indicator)):
                reading.add(source, currency, month, value, per_base)
                if is_usable(value):
                    givers[key] = area, indicator
    return reading
