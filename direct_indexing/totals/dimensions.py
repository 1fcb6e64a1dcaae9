"""What totals can be filtered and grouped by: each dimension's name and label, and how its values are read and named.

A dimension's name is its parameter, its column in a reply and its column in the flow files.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from direct_indexing.standard.dac import BROAD_SECTORS, REGIONS, SECTOR_GROUPS, SECTORS
from iaticloud.errors import Refused

# As in 140xx, for every sector that starts with 140.
SECTOR_GROUP_ENDING = "xx"
_YEARS = re.compile(r"(\d{1,4})(?:\s*[-–]\s*(\d{4}))?", re.ASCII)
_QUARTER = re.compile(r"(?:(\d{4})[- ]?(?=Q))?Q?([1-4])", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Dimension:
    name: str
    label: str
    # Reads a value that follows a pattern, or refuses it. Without this, a value is a code or a name, and is looked up.
    parse: Callable[[str], str] | None = None
    takes: str = "references, as group_by lists them"  # what the refusal of an unknown value advises
    codelists: tuple[str, ...] = ()  # these name the codes; a later list wins
    dac_codes: Collection[str] = ()  # known even where no codelist has been imported
    named_by_publishers: bool = False  # a code on no list is called what most activities call it
    activity_fields: tuple[str, ...] = ()  # where an activity names a value, whether or not it has money
    is_organisation: bool = False  # its values are references, or the names of organisations that have none
    shows_transfers: bool = False  # its rows say what was paid, even if another publisher reports it again

    @property
    def has_names(self) -> bool:
        """Whether a reply gives a name beside each code."""
        return bool(self.codelists) or self.named_by_publishers


def is_sector_group(value: str) -> bool:
    """Whether a value of the `sector` filter stands for a whole group, as 140xx does."""
    return value[:3].isascii() and value[:3].isdigit() and value[3:] == SECTOR_GROUP_ENDING


def sector_prefix(group: str) -> str:
    """What the codes in a group start with. A heading above the groups, such as 120 for health, holds 121 and 122."""
    code = group[:3]
    return code.rstrip("0") if code in BROAD_SECTORS else code


def _humanitarian(value: str) -> str:
    if value.lower() in ("true", "1", "yes"):
        return "true"
    if value.lower() in ("false", "0", "no"):
        return "false"
    raise Refused(f"humanitarian takes true or false, not {value}.")


def _years(value: str) -> str:
    match = _YEARS.fullmatch(value)
    if not match:
        raise Refused(f"year takes 2020, or a range such as 2018-2020, not {value}.")
    first, last = match.groups()
    if not last:
        return first
    if int(last) < int(first):
        raise Refused(f"A range of years starts with the earlier one, unlike {value}.")
    return f"{first}-{last}"


def _quarter(value: str) -> str:
    match = _QUARTER.fullmatch(value)
    if not match:
        raise Refused(f"quarter takes 2020-Q1, or Q1 for any year, not {value}.")
    year, number = match.groups()
    return f"{year}-Q{number}" if year else f"Q{number}"


_DECLARED = (
    Dimension("humanitarian", "Humanitarian", parse=_humanitarian),
    Dimension("type", "Type", takes="transaction type codes from 1 to 13, or budget", codelists=("TransactionType",)),
    Dimension("reporting_org_type", "Type of publisher", takes="codes such as 10", codelists=("OrganisationType",)),
    Dimension("aid_type", "Aid type", takes="codes such as C01", codelists=("AidType",)),
    Dimension("finance_type", "Finance type", takes="codes such as 110", codelists=("FinanceType",)),
    Dimension("year", "Year", parse=_years),
    Dimension(
        "sector_group",
        "Sector group",
        takes="three digits, such as 122",
        codelists=("SectorCategory",),
        dac_codes=SECTOR_GROUPS,
    ),
    Dimension("quarter", "Quarter", parse=_quarter),
    Dimension(
        "country",
        "Country or region",
        takes="codes such as KE or 298",
        codelists=("Region", "Country"),
        dac_codes=REGIONS,
        named_by_publishers=True,
        activity_fields=("any_country_code", "any_region_code"),
    ),
    Dimension(
        "sector",
        "Sector",
        takes="codes such as 12220",
        codelists=("SectorCategory", "Sector"),
        dac_codes=SECTORS,
        named_by_publishers=True,
        activity_fields=("any_sector_code",),
    ),
    Dimension(
        "reporting_org",
        "Publisher",
        is_organisation=True,
        shows_transfers=True,
        named_by_publishers=True,
        activity_fields=("reporting_org_ref", "reporting_org_narrative__whole"),
    ),
    Dimension("provider_org", "Provider", is_organisation=True, shows_transfers=True, named_by_publishers=True),
    Dimension("receiver_org", "Receiver", is_organisation=True, shows_transfers=True, named_by_publishers=True),
    Dimension("funder", "Funder", is_organisation=True, named_by_publishers=True),
    Dimension("implementer", "Implementer", is_organisation=True, named_by_publishers=True),
)
DIMENSIONS = {dimension.name: dimension for dimension in _DECLARED}
