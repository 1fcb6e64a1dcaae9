"""HDX's dates, as Solr writes them. Its stamps have no zone, and are UTC."""

import logging
import re
from contextlib import suppress
from datetime import UTC, datetime, time

logger = logging.getLogger(__name__)

_LONGEST = 60
_BETWEEN_ENDS = re.compile(r"\sTO\s|(?<=/\d{4})\s?-", re.IGNORECASE)
_MONTH_FIRST = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})")


def instant(written: str, package: str, end_of_day: bool = False) -> str:
    """Empty, with a warning, unless the text names one moment."""
    if written in ("", "*"):
        return ""
    with suppress(ValueError, ArithmeticError):
        moment = _moment(written)
        if end_of_day and moment.time() == time.min and ":" not in written:
            moment = datetime.combine(moment, time.max)
        if moment.tzinfo:
            moment = moment.astimezone(UTC)
        return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
    logger.warning(
        "Package %r: %r is left out. It is not a date, or could be several. Write it as in 2020-03-15T09:30:00.",
        package,
        written[:_LONGEST],
    )
    return ""


def period(written: str, package: str) -> tuple[str, str]:
    """From `[start TO end]`. Older replies have one day, or two joined by a hyphen, with the month first."""
    ends = [end.strip() for end in _BETWEEN_ENDS.split(written.strip("[]"), maxsplit=1)]
    if not written.startswith("["):
        ends = [_MONTH_FIRST.sub(r"\3/\1/\2", end) for end in ends]
    return instant(ends[0], package), instant(ends[-1], package, end_of_day=True)


def _moment(written: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(written)
    if len(written) > _LONGEST or not (year := re.search(r"\d{4}", written)):
        raise ValueError
    # Imported here, since HDX itself writes no other spelling.
    from dateutil import parser

    # Whatever is left open, such as the day or whether it comes before the month, makes the two readings differ.
    one, other = (
        parser.parse(written, default=datetime(fill, fill, fill, tzinfo=UTC), dayfirst=day_first, tzinfos=_offset)
        for fill, day_first in ((1, False), (2, year.start() > 0))
    )
    if one != other:
        raise ValueError
    return one


def _offset(zone: str | None, seconds: int | None) -> int:
    # A zone's abbreviation, such as CST, stands for several offsets.
    if zone and seconds is None:
        raise ValueError
    return seconds or 0
