"""HDX names a country by its lower-case ISO3 code, and IATI by its ISO2 code."""

from functools import cache

from iaticloud.errors import Refused

WORLD = "world"
# In use at HDX and in IATI's codelist, but not in ISO 3166-1.
_BEYOND_ISO = [("xkx", "XK", "Kosovo"), ("ant", "AN", "Netherlands Antilles")]


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    """By ISO3 code: the ISO2 code, then the names."""
    import pycountry

    listed = {
        country.alpha_3.lower(): (country.alpha_2, country.name, getattr(country, "common_name", country.name))
        for country in pycountry.countries
    }
    return listed | {code: tuple(rest) for code, *rest in _BEYOND_ISO}


def iso2(group: str) -> str:
    """Empty for a group that is no country, such as `world`."""
    return _countries().get(group, ("",))[0]


def group_of(country: str) -> str:
    """HDX's group for an ISO2 code, an ISO3 code or an English name."""
    wanted = country.strip().casefold()
    if wanted == WORLD or wanted in _countries():
        return wanted
    for group, spellings in _countries().items():
        if wanted in map(str.casefold, spellings):
            return group
    raise Refused(f"{country!r} is not a known country. Give its ISO code, such as YE or YEM.")
