"""Which countries and DAC regions published codes mean, and how money divides between them."""

import re
from functools import lru_cache

from direct_indexing.money import shares
from direct_indexing.money.shares import UNSPECIFIED, Published, Shares
from direct_indexing.standard import dac
from direct_indexing.standard.codes import Codelists, spelling_key
from iaticloud.text.countries import code_of as country_code

# The short name of one country, and what people call its neighbour too.
AMBIGUOUS_NAMES = {"congo": {"CD": "Democratic Republic of the Congo", "CG": "Republic of the Congo"}}


def is_region(code: str) -> bool:
    """Whether a place that totals use is a DAC region, rather than a country."""
    return code.isdigit()


def places_meant(text: str, codelists: Codelists) -> list[str]:
    """The places that a code, a name or a list of them means. What has no one meaning is `unspecified`."""
    whole = _place_meant(text, codelists)
    if whole != UNSPECIFIED:
        return [whole]
    if ";" in text:
        return [_place_meant(item, codelists) for item in _items(text.split(";"))] or [UNSPECIFIED]
    # Commas and strokes occur in names too, so with them every item must be understood.
    listed = [_place_meant(item, codelists) for item in _items(re.split("[,|/]", text))]
    if not listed or UNSPECIFIED in listed:
        return [UNSPECIFIED]
    return listed


def _items(parts: list[str]) -> list[str]:
    return [part.strip() for part in parts if part.strip()]


def _place_meant(text: str, codelists: Codelists) -> str:
    regions = codelists.get("Region", {})
    if text in codelists.get("Country", ()) or text in dac.REGIONS or text in regions:
        return text
    spelling = spelling_key(text)
    if spelling in AMBIGUOUS_NAMES:
        return UNSPECIFIED
    named_regions = (code for code, name in regions.items() if spelling_key(name) == spelling)
    return country_code(text) or next(named_regions, UNSPECIFIED)


# A publisher's activities name the same few places over and over.
@lru_cache(maxsize=256)
def place_shares(countries: Published, regions: Published, other_regions: Published = ()) -> Shares | None:
    """How money divides, or None if no place is named. `other_regions` are of another vocabulary than DAC's."""
    if not any(code for code, _ in (*countries, *regions, *other_regions)):
        return None
    if shares.are_whole(countries):
        if shares.has_known_code(regions) and not shares.has_known_code(countries):
            return shares.divided(regions)
        if shares.weighed(regions):
            return shares.divided(countries, "the countries come to 100, so the regions beside them get no share")
        return shares.divided(countries)
    # Each vocabulary may describe all the money anew, so the others get no more than DAC's leaves over.
    left_over = 100 - shares.total_weight([*countries, *regions])
    elsewhere = min(left_over, shares.total_weight(other_regions))
    if elsewhere > shares.ROUNDING:
        return shares.divided([*countries, *regions, (UNSPECIFIED, elsewhere)])
    return shares.divided([*countries, *regions])
