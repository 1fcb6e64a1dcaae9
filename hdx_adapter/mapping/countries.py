"""HDX names a country by its lower-case ISO3 code, and IATI by its ISO2 code."""

from functools import lru_cache

from iaticloud.errors import Refused
from iaticloud.text import countries

WORLD = "world"


@lru_cache(1024)
def iso2(group: str) -> str:
    """The ISO2 code of one of HDX's groups. Empty for a group that is no country, such as `world`."""
    return next((code for code in countries.codes() if countries.alpha_3_of(code).lower() == group), "")


def group_of(country: str) -> str:
    """HDX's group for an ISO2 code, an ISO3 code, or an official or everyday name."""
    if country.strip().casefold() == WORLD:
        return WORLD
    code = countries.code_of(country)
    if code is None:
        raise Refused(f"{country!r} is not a known country. Give its ISO code, such as YE or YEM.")
    return countries.alpha_3_of(code).lower()
