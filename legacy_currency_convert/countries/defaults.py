"""The currency and fiscal year in which a country's figures are shown unless others are asked for."""

import calendar
from dataclasses import dataclass, replace
from datetime import date

from legacy_currency_convert.countries import built_in
from legacy_currency_convert.models import YEAR_STARTS, CountryEdit


@dataclass(frozen=True)
class CountryDefaults:
    currency: str = ""
    year_start: int = 1  # the month: 1, 4, 7 or 10
    recorded_day: tuple[int, int] | None = None  # the month and day that the built-in start was derived from
    is_doubtful: bool = False  # the recorded day is believed to be out of date
    edited_on: date | None = None
    is_start_edited: bool = False

    @property
    def is_edited(self) -> bool:
        return self.edited_on is not None

    @property
    def start_origin(self) -> str:
        """Where `year_start` came from and how old it is, in whole sentences."""
        if self.is_start_edited and self.edited_on:
            return f"This site's operator set that start in {self.edited_on:%B %Y}."
        if self.recorded_day is None:
            return "No fiscal year is on record, so the default is the calendar year."
        month, day = self.recorded_day
        origin = f"That default is from the CIA World Factbook of {built_in.STARTS_RECORDED_IN}"
        if (month, day) != (self.year_start, 1):
            origin += f", which gives {day} {calendar.month_name[month]}; the nearest start of a quarter is used."
        else:
            origin += "."
        if self.is_doubtful:
            origin += " It is probably out of date."
        return origin


def of(code: str) -> CountryDefaults:
    """The defaults for a two-letter code in any case. A region or an unknown code has no currency, and January."""
    code = code.strip().upper()
    if not (len(code) == 2 and code.isalpha()):
        return CountryDefaults()
    return with_edit(code, CountryEdit.objects.filter(code=code).first())


def with_edit(code: str, edit: CountryEdit | None) -> CountryDefaults:
    """The country's built-in defaults, with whatever the edit sets in their place."""
    defaults = built_in_for(code)
    if edit is None:
        return defaults
    defaults = replace(defaults, edited_on=edit.edited_at.date())
    if edit.currency is not None:
        defaults = replace(defaults, currency=edit.currency)
    if edit.year_start is not None:
        defaults = replace(defaults, year_start=edit.year_start, is_start_edited=True, is_doubtful=False)
    return defaults


def built_in_for(code: str) -> CountryDefaults:
    """The defaults that come with the product."""
    currency = built_in.CURRENCIES.get(code, "")
    first_day = built_in.FIRST_DAYS.get(code)
    if first_day is None:
        return CountryDefaults(currency)
    return CountryDefaults(currency, nearest_quarter(*first_day), first_day, code in built_in.DOUBTFUL_STARTS)


def nearest_quarter(month: int, day: int) -> int:
    """The month of the quarter that begins nearest to a day. Late December is nearest to January."""
    starts = [date(year, start, 1) for year in (2000, 2001) for start in YEAR_STARTS]
    return min(starts, key=lambda start: abs(start - date(2000, month, day))).month
