"""The country or region that an address names."""

from typing import NamedTuple

from django.http import Http404

from direct_indexing.explorer.shared import display_names
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals import filter_values
from iaticloud.errors import Refused
from iaticloud.text import countries
from legacy_currency_convert.countries import defaults
from legacy_currency_convert.countries.defaults import CountryDefaults

LONGEST_NAME = 200


class Place(NamedTuple):
    code: str
    name: str
    is_country: bool
    defaults: CountryDefaults


def named(typed: str) -> Place:
    """The place with this code or name. Anything else is not found, with the nearest names if there are any."""
    try:
        codes = filter_values.checked("country", [typed.strip("/ ")[:LONGEST_NAME]])
    except Refused as refusal:
        raise Http404(str(refusal)) from None
    if len(codes) != 1 or codes[0] == UNSPECIFIED:
        raise Http404("A brief is about one country or region, as in /country/KE or /country/298.")
    [code] = codes
    return Place(code, display_names.place_name(code), code in countries.codes(), defaults.of(code))
