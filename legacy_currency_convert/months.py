"""Months are text, as in 2020-03, which sorts in the order of time."""

import calendar
import re
from datetime import UTC, date, datetime

PATTERN = re.compile(r"(?!0000)[0-9]{4}-(0[1-9]|1[0-2])\Z")


def today() -> date:
    return datetime.now(UTC).date()


def month_of(day: date) -> str:
    return day.isoformat()[:7]


def ordinal(month: str) -> int:
    return int(month[:4]) * 12 + int(month[5:]) - 1


def shifted(month: str, months: int) -> str:
    year, index = divmod(ordinal(month) + months, 12)
    return f"{year:04}-{index + 1:02}"


def last_day(month: str) -> date:
    year, number = int(month[:4]), int(month[5:])
    return date(year, number, calendar.monthrange(year, number)[1])
