"""Months are text, as in 2020-03, which sorts in the order of time."""

import calendar
import re
from datetime import UTC, date, datetime

PATTERN = re.compile(r"(?!0000)[0-9]{4}-(0[1-9]|1[0-2])\Z")


def today() -> date:
    """Return today's date in UTC."""
    return datetime.now(UTC).date()


def month_of(day: date) -> str:
    """Return the month in which a day lies."""
    return day.isoformat()[:7]


def ordinal(month: str) -> int:
    """Return the number of months from the start of the year 0 to this one."""
    return int(month[:4]) * 12 + int(month[5:]) - 1


def shifted(month: str, months: int) -> str:
    """Return the month that is so many months later, or earlier for a negative number."""
    year, index = divmod(ordinal(month) + months, 12)
    return f"{year:04}-{index + 1:02}"


def last_day(month: str) -> date:
    """Return the last day of a month."""
    year, number = int(month[:4]), int(month[5:])
    return date(year, number, calendar.monthrange(year, number)[1])
