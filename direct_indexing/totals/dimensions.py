"""What totals can be filtered and grouped by: each dimension's name and label, and how its values are read and named.

A dimension's name is its parameter, its column in a reply and, for most, its column in the flow files.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from direct_indexing.money.splitting import BUDGET, PLANNED
from direct_indexing.standard.dac import BROAD_SECTORS, REGIONS, SECTOR_GROUPS, SECTORS
from direct_indexing.totals import markers, periods
from iaticloud.errors import Refused

# As in 140xx, for every sector that starts with 140.
SECTOR_GROUP_ENDING = "xx"
TIME = ("year", "quarter", "fiscal_year")


@dataclass(frozen=True)
class Dimension:
    name: str
    label: str
    # Reads a value that follows a pattern, or refuses it. Without this, a value is a code or a name, and is looked up.
    parse: Callable[[str], str] | None = None
    takes: str = "references, as group_by lists them"  # what the refusal of an unknown value advises
    codelists: tuple[str, ...] = ()  # these name the codes; a later list wins
    built_in_names: Mapping[str, str] = field(default_factory=dict)  # of codes that a codelist may lack
    dac_codes: Collection[str] = ()  # known even where no codelist has been imported
    named_by_publishers: bool = False  # a code on no list is called what most activities call it
    activity_fields: tuple[str, ...] = ()  # where an activity names a value, whether or not it has money
    is_organisation: bool = False  # its values are references, or the names of organisations that have none
    shows_transfers: bool = False  # its rows say what was paid, even if another publisher reports it again
    can_group: bool = True  # false if money can have several values, so that rows would not add up

    @property
    def has_names(self) -> bool:
        """Whether a reply gives a name beside each code."""
        return bool(self.codelists or self.built_in_names or self.named_by_publishers)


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


_DECLARED = (
    Dimension("humanitarian", "Humanitarian", parse=_humanitarian),
    Dimension(
        "type",
        "Type",
        takes="transaction type codes from 1 to 13, budget or planned",
        codelists=("TransactionType",),
        built_in_names={BUDGET: "Budget", PLANNED: "Planned disbursement"},
    ),
    Dimension("status", "Status", takes="codes such as 2", codelists=("ActivityStatus",)),
    Dimension("marker", "Policy marker", parse=markers.parse, can_group=False),
    Dimension(
        "flow_type",
        "Flow type",
        takes="codes such as 10",
        codelists=("FlowType",),
        built_in_names={"10": "ODA", "20": "OOF"},
    ),
    Dimension(
        "finance_group",
        "Finance group",
        takes="grant, loan, equity or other",
        built_in_names={"grant": "Grants", "loan": "Loans", "equity": "Equity", "other": "Other finance"},
    ),
    Dimension("reporting_org_type", "Type of publisher", takes="codes such as 10", codelists=("OrganisationType",)),
    Dimension("aid_type", "Aid type", takes="codes such as C01", codelists=("AidType",)),
    Dimension("finance_type", "Finance type", takes="codes such as 110", codelists=("FinanceType",)),
    Dimension("year", "Year", parse=periods.years),
    Dimension(
        "sector_group",
        "Sector group",
        takes="three digits, such as 122",
        codelists=("SectorCategory",),
        dac_codes=SECTOR_GROUPS,
    ),
    Dimension("quarter", "Quarter", parse=periods.quarter),
    Dimension("fiscal_year", "Fiscal year", parse=periods.fiscal_years),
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
    Dimension("activity", "Activity", takes="IATI identifiers", named_by_publishers=True),
)
DIMENSIONS = {dimension.name: dimension for dimension in _DECLARED}
GROUPS = [dimension.name for dimension in _DECLARED if dimension.can_group]


def shows_transfers(names: Iterable[str]) -> bool:
    """Whether rows by these dimensions say what was paid, so that what is passed on needs a row of its own."""
    return any(DIMENSIONS[name].shows_transfers for name in names)
