"""Dates in any spelling, without guessing, and times in UTC."""

import re
from datetime import UTC, datetime
from typing import Any

LONGEST_DATE = 60


def in_utc(moment: datetime) -> datetime:
    """Return the moment in UTC, without a time zone. One that has no zone counts as UTC already."""
    if moment.tzinfo is None:
        return moment
    return moment.astimezone(UTC).replace(tzinfo=None)


def readings(text: str, day_may_lead: bool = True, **zone_options: Any) -> set[datetime]:
    """Return the moments that the text could mean: one if it is plain, two if not, and none if it is no date.

    The text is read both ways, so whatever it leaves open, such as the day or whether that comes before the month,
    makes the readings differ. It needs a year of four digits. `zone_options` are dateutil's `ignoretz` or `tzinfos`.
    """
    if len(text) > LONGEST_DATE or not re.search("[0-9]{4}", text):
        return set()
    # Imported late, since it adds to the start of every command and most dates are ISO's.
    from dateutil.parser import parse

    try:
        one_way = parse(text, default=datetime(1, 1, 1, tzinfo=UTC), dayfirst=False, **zone_options)
        other_way = parse(text, default=datetime(2, 2, 2, tzinfo=UTC), dayfirst=day_may_lead, **zone_options)
        return {one_way, other_way}
    except (ValueError, ArithmeticError):
        return set()
