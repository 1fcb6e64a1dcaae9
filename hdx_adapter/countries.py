"""HDX names a country by its lower-case ISO3 code, and IATI by its ISO2 code."""

from functools import cache

from django.utils.text import slugify

from iaticloud.errors import Refused

WORLD = "world"
# In use at HDX and in IATI's codelist, but not in ISO 3166-1.
_BEYOND_ISO = [("xkx", "XK", "Kosovo"), ("ant", "AN", "Netherlands Antilles")]
_NAMES = ("name", "common_name", "official_name")


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    """By ISO3 code: the ISO2 code, then the names."""
    import pycountry

    listed = {
        country.alpha_3.lower(): (country.alpha_2, *(getattr(country, name, country.name) for name in _NAMES))
        for country in pycountry.countries
    }
    return listed | {code: tuple(rest) for code, *rest in _BEYOND_ISO}


def iso2(group: str) -> str:
    """Empty for a group that is no country, such as `world`."""
    return _countries().get(group, ("",))[0]


def group_of(country: str) -> str:
    """HDX's group for an ISO2 code, an ISO3 code or an English name."""
    if (code := country.strip().casefold()) == WORLD or code in _countries():
        return code
    wanted = _words(country)
    for group, spellings in _countries().items():
        if wanted in map(_words, spellings):
            return group
    raise Refused(f"{country!r} is not a known country. Give its ISO code, such as YE or YEM.")


def _words(name: str) -> list[str]:
    """In no order, since ISO has "Korea, Republic of" where HDX has "Republic of Korea"."""
    return sorted(word for word in slugify(name).split("-") if word != "the")
