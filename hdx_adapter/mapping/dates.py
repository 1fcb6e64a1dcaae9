"""HDX's dates, as Solr writes them. Its stamps have no zone, and are UTC."""

import logging
import re
from contextlib import suppress
from datetime import datetime, time

from iaticloud.text.dates import LONGEST_DATE, in_utc, readings

logger = logging.getLogger(__name__)

_BETWEEN_ENDS = re.compile(r"\sTO\s|(?<=/\d{4})\s?-", re.IGNORECASE)
_MONTH_FIRST = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")


def instant(written: str, package: str, end_of_day: bool = False) -> str:
    """Return the one moment that the text names, in UTC. For any other text, warn and return an empty string."""
    if written in ("", "*"):
        return ""
    with suppress(ValueError, ArithmeticError):
        moment = _moment(written)
        if end_of_day and moment.time() == time.min and ":" not in written:
            moment = datetime.combine(moment, time.max)
        return in_utc(moment).isoformat(timespec="seconds") + "Z"
    logger.warning(
        "Package %r: %r is left out. It is not a date, or could be several. Write it as in 2020-03-15T09:30:00.",
        package,
        written[:LONGEST_DATE],
    )
    return ""


def period(written: str, package: str) -> tuple[str, str]:
    """Return both ends of `[start TO end]`. Older replies have one day, or two joined by a hyphen, month first."""
    ends = [end.strip() for end in _BETWEEN_ENDS.split(written.strip("[]"), maxsplit=1)]
    if not written.startswith("["):
        ends = [_MONTH_FIRST.sub(r"\3/\1/\2", end) for end in ends]
    return instant(ends[0], package), instant(ends[-1], package, end_of_day=True)


def _moment(written: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(written)
    starts_with_year = re.match(r"\d{4}", written)
    found = readings(written, day_may_lead=not starts_with_year, tzinfos=_offset)
    if len(found) != 1:
        raise ValueError
    return found.pop()


def _offset(zone: str | None, seconds: int | None) -> int:
    # A zone's abbreviation, such as CST, stands for several offsets.
    if zone and seconds is None:
        raise ValueError
    return seconds or 0
