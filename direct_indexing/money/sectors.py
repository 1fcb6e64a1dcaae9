"""Which DAC sectors published codes mean, and how money divides between them."""

import re
from functools import lru_cache

from direct_indexing.money import shares
from direct_indexing.money.shares import UNSPECIFIED, Published, Shares
from direct_indexing.standard import dac
from direct_indexing.standard.codes import Codelists

GROUP_DIGITS = 3
# A group filled out to five digits: 31100, or 31105, which the DAC once used for a group's several purposes.
_FILLED_OUT_GROUP = re.compile(r"\d{3}0[05]")


def sector_meant(text: str, codelists: Codelists) -> str:
    """The five-digit DAC sector or the three-digit group that a code means, or else `unspecified`."""
    # Spreadsheets turn codes into decimals.
    code = text.removesuffix(".0")
    if code in dac.SECTORS or code in codelists.get("Sector", ()):
        return code
    if code in dac.FORMER_SECTORS or _FILLED_OUT_GROUP.fullmatch(code):
        code = code[:GROUP_DIGITS]
    if code in dac.SECTOR_GROUPS or code in codelists.get("SectorCategory", ()):
        return code
    return UNSPECIFIED


def is_group(code: str | None) -> bool:
    """Whether a sector that totals use is a three-digit group."""
    return code is not None and len(code) == GROUP_DIGITS


def is_humanitarian(sector: str) -> bool:
    """Whether the DAC counts a sector as humanitarian aid."""
    return sector[:GROUP_DIGITS] in dac.HUMANITARIAN_GROUPS


@lru_cache(maxsize=256)
def sector_shares(sectors: Published, groups: Published) -> Shares | None:
    """How money divides, or None if no sector is named. `sectors` are of vocabulary 1, and `groups` of 2."""
    if shares.has_known_code(groups) and not shares.has_known_code(sectors):
        sectors = groups
    if not any(code for code, _ in sectors):
        return shares.divided_if_named(groups)
    detailed = [(code, percentage) for code, percentage in sectors if not is_group(code)]
    if shares.has_known_code(detailed) and shares.are_whole(detailed):
        # Any groups beside them describe the same money again.
        return shares.divided(detailed)
    return shares.divided(sectors)


def is_finer(sectors: Shares, groups: Shares) -> bool:
    """Whether `groups` is one group, within which all of `sectors` lie."""
    [(group, _), *further] = groups.parts
    return is_group(group) and not further and all(code.startswith(group) for code, _ in sectors.parts)
