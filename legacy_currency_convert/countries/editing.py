"""Operators' edits of a country's defaults."""

from legacy_currency_convert.countries.defaults import built_in_for
from legacy_currency_convert.models import CountryEdit


def save(code: str, currency: str, year_start: int) -> None:
    """Keep what differs from the built-in defaults, so that an upgrade can still correct the rest."""
    built_in = built_in_for(code)
    edit = CountryEdit(code)
    if currency != built_in.currency:
        edit.currency = currency
    if year_start != built_in.year_start:
        edit.year_start = year_start
    if edit.currency is None and edit.year_start is None:
        reset(code)
    else:
        edit.save()


def reset(code: str) -> None:
    """Return to the built-in defaults."""
    CountryEdit.objects.filter(code=code).delete()
