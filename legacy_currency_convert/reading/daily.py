"""The IMF's daily tables, as TSV pages and XML reports, averaged by month."""

import calendar
import math
import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from enum import Enum

from lxml import etree

from iaticloud.errors import Refused
from legacy_currency_convert import months
from legacy_currency_convert.reading import cells, names
from legacy_currency_convert.reading.rows import Reading, is_usable
from legacy_currency_convert.sources import AVERAGE, AVERAGE_USD

# Representative rates are units per dollar, except for these. The TSV page marks them, and the report does not.
_DOLLARS_PER_UNIT = {"AUD", "BWP", "EUR", "GBP", "NZD"}
_DIRECTION_UNKNOWN = {"CYP", "IEP", "MTL"}
# Weekends and IMF holidays leave days without a column at either end of a month.
_LATEST_FIRST_DAY = 5
_LAST_WEEK = timedelta(days=7)
_DAYS_TO_SETTLE = timedelta(days=3)


class Direction(Enum):
    SDR_PER_UNIT = "sdrs per currency"
    UNITS_PER_SDR = "units per sdr"
    REPRESENTATIVE = "representative"


def direction_in(title: str) -> Direction | None:
    """Return which way round a title says that its rates are, or None if it does not say."""
    named = [direction for direction in Direction if direction.value in " ".join(title.lower().split())]
    return named[0] if len(named) == 1 else None


class _Days:
    """Collects daily figures, and averages them by month."""

    def __init__(self) -> None:
        self.reading = Reading()
        self.dates: set[date] = set()
        # By currency, month, whether against the dollar, and whether in units per dollar.
        self._figures: dict[tuple[str, str, bool, bool], dict[date, float]] = defaultdict(dict)

    def currency_named(self, name: str) -> str | None:
        currency = names.code_of(name)
        if currency is None:
            self.reading.skipped[f"unknown currency {name[:40]!r}"] += 1
        return currency

    def add(self, direction: Direction, currency: str, day: date, value: float | None, marked: bool) -> None:
        if value is None or not is_usable(value):
            return
        in_dollars = direction is Direction.REPRESENTATIVE
        figures = self._figures[currency, months.month_of(day), in_dollars, in_dollars and not marked]
        if direction is Direction.UNITS_PER_SDR:
            # The five-day page has both directions, and this one is the rounded reciprocal of the other.
            figures.setdefault(day, 1 / value)
        else:
            figures[day] = value

    def averaged(self, downloaded: bool = False) -> Reading:
        whole = {month: self._covers(month, downloaded) for month in {key[1] for key in self._figures}}
        for (currency, month, in_dollars, per_dollar), figures in self._figures.items():
            mean = math.fsum(figures.values()) / len(figures)
            source = AVERAGE_USD if in_dollars else AVERAGE
            self.reading.add(source, currency, month, mean, per_dollar, whole[month], len(figures))
        return self.reading

    def _covers(self, month: str, downloaded: bool) -> bool:
        end = months.last_day(month)
        needed = end - timedelta(days=max(0, end.weekday() - calendar.FRIDAY))
        if downloaded and months.today() - end > _DAYS_TO_SETTLE:
            # No more days will come, so any that are missing at the end were holidays.
            needed = end - _LAST_WEEK
        return min(self.dates) <= end.replace(day=_LATEST_FIRST_DAY) and max(self.dates) >= needed


def read_page(rows: list[tuple[int, list[str]]], downloaded: bool) -> Reading:
    """Average a TSV page by month. Under a title come blocks: a row of dates, then a row for each currency."""
    days = _Days()
    number = cells.number_reader(cell for _, row in rows for cell in row[1:])
    direction: Direction | None = None
    dates: list[date] = []
    blocks: list[list[str]] = []
    for line, (first, *rest) in rows:
        name = first.strip()
        if blocks and re.match(r"Notes?\b|\(1\)", name, re.I):
            return days.averaged(downloaded)
        try:
            if name.lower() == "currency":
                dates = [_day(cell) for cell in rest if cell.strip()]
                days.dates.update(dates)
                blocks.append([])
            elif direction_in(name) or not dates:
                direction, dates = direction_in(name) or direction, []
            elif direction is None:
                raise Refused("no title above it says which way round the rates are.")
            else:
                blocks[-1].append(name)
                figures = _by_day(dates, rest)
                if currency := days.currency_named(name):
                    for day, cell in figures:
                        days.add(direction, currency, day, number(cell), marked=name.endswith("(1)"))
        except Refused as error:
            raise Refused(f"Line {line}: {error}") from None
    if days.dates and not _looks_whole(blocks, max(days.dates)):
        raise Refused("It is cut off: the table stops early, and the notes below it are missing.")
    return days.averaged(downloaded)


def _by_day(dates: list[date], figures: list[str]) -> list[tuple[date, str]]:
    if len(figures) < len(dates) or "".join(figures[len(dates) :]).strip():
        raise Refused(f"it has {len(figures)} figures for {len(dates)} days, and may be cut off.")
    return list(zip(dates, figures, strict=False))


def _looks_whole(blocks: list[list[str]], last: date) -> bool:
    expected = min(months.last_day(months.month_of(last)), months.today())
    return blocks[-1] == blocks[0] and expected - last <= _LAST_WEEK


def read_report(root: etree._Element) -> Reading:
    """Average the daily rates of an XML report by month."""
    titles = root.findtext(".//EXCHANGE_RATE_TYPE", ""), root.findtext("ReportName", "")
    direction = next(filter(None, map(direction_in, titles)), None)
    if direction is None:
        raise Refused("The report's name does not say which way round its rates are.")
    days = _Days()
    number = cells.number_reader(rate.text or "" for rate in root.iter("RATE_VALUE"))
    for effective in root.iter("EFFECTIVE_DATE"):
        day = _day(effective.get("VALUE", ""))
        days.dates.add(day)
        for rate in effective.iter("RATE_VALUE"):
            code, name = rate.get("ISO_CHAR_CODE", "").strip(), rate.get("CURRENCY_CODE", "")
            currency = cells.currency(code) if code else days.currency_named(name)
            if direction is Direction.REPRESENTATIVE and currency in _DIRECTION_UNKNOWN:
                days.reading.skipped[f"the direction of {currency} is not stated"] += 1
            elif currency:
                days.add(direction, currency, day, number(rate.text or ""), marked=currency in _DOLLARS_PER_UNIT)
    return days.averaged()


def _day(cell: str) -> date:
    text = cell.strip()
    # The report's form, and the one in which Excel saves the page's dates again.
    for form in ("%d-%b-%Y", "%d-%b-%y"):
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=UTC).date()
    found = cells.readings_of_date(text)
    if len(found) != 1:
        raise Refused(f"{text[:40]!r} is not a day, or could be several. Write it as in 2020-03-15.")
    return found.pop()
