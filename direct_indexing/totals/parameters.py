"""The parameters of /api/v2/totals, as the page at /api/ and the OpenAPI file describe them."""

from collections.abc import Sequence

from direct_indexing.totals.dimensions import DIMENSIONS, GROUPS, Dimension
from iaticloud.api.interface import Parameter


def _under(section: str, parameters: Sequence[Parameter]) -> list[Parameter]:
    return [parameter._replace(section=section) for parameter in parameters]


_QUESTION = (
    Parameter(
        "type",
        "Transaction type codes, budget, or planned for planned disbursements. The default is 3,4: spending.",
        choices=("3,4", "2", "budget", "planned"),
    ),
    Parameter("q", "A search of activities. A match needs every word.", choices=("water",)),
    Parameter(
        "currency",
        "Any currency that has rates, or local for that of the country filtered on. The default is USD.",
        choices=("EUR", "USD", "GBP", "local"),
    ),
    Parameter(
        "prices",
        "A year, for constant prices by the GDP deflator of the United States. The default is current.",
        choices=("2020", "current"),
    ),
    Parameter(
        "year_start",
        "The month in which a fiscal year starts: 1, 4, 7 or 10. The default is that of the country filtered on, or 1.",
        "integer",
        ("7", "1", "4", "10"),
    ),
    Parameter("sort", "value or a name in group_by, after a minus for the largest first.", choices=("-value", "value")),
    Parameter("limit", "How many rows to list. The rest are added up in one last row.", "integer", ("10",)),
    Parameter("group_by", f"Any of {', '.join(GROUPS)}, with commas between. Each is also a filter.", "array", GROUPS),
)
_OPTIONS = (
    Parameter("net", "Counts traced money once, by default. With false, the sum is as reported.", "boolean"),
    Parameter("secondary", "Counts secondary reporters and republishers too.", "boolean"),
    Parameter("excluded", "Counts the activities that an operator has excluded too.", "boolean"),
    Parameter("duplicates", "With all, every copy of an activity is counted.", choices=("all",)),
    Parameter("sector_vocabulary", "Splits by another vocabulary than DAC's, such as 99.", choices=("99",)),
    Parameter("wt", "json, csv or xlsx.", choices=("csv", "xlsx", "json")),
)
# The filters that a list of codes does not explain, and those that most people want. These are listed first.
_EXPLAINED_FILTERS = (
    Parameter(
        "country", "Countries and regions, by code or name. Commas separate values in any filter.", choices=("KE",)
    ),
    Parameter("year", "A calendar year, or a range such as 2018-2020.", choices=("2020", "2018-2020")),
    Parameter(
        "fiscal_year",
        "2019/20, or a range such as 2018/19-2020/21. A year that starts in January is written 2019.",
        choices=("2019/20",),
    ),
    Parameter("quarter", "2020-Q1, or Q1 for that quarter of any year.", choices=("2020-Q1",)),
    Parameter("sector", "A sector's code or name. Three digits are a whole group.", choices=("12220",)),
    Parameter("humanitarian", "Humanitarian aid, or with false the rest.", "boolean"),
    Parameter(
        "marker",
        "A policy marker: 7 for principal or significant, 7:2 for principal only, and 7:1 for significant only.",
        choices=("7:2",),
    ),
    Parameter("finance_group", "grant, loan, equity or other.", choices=("grant", "loan", "equity", "other")),
)


def _filter(dimension: Dimension) -> Parameter:
    if dimension.is_organisation:
        return Parameter(dimension.name, f"{dimension.label}: organisations, by reference or name.")
    return Parameter(dimension.name, f"{dimension.label}: {dimension.takes}.")


_DESCRIBED = {parameter.name for parameter in (*_QUESTION, *_EXPLAINED_FILTERS)}
_OTHER_FILTERS = [_filter(dimension) for name, dimension in DIMENSIONS.items() if name not in _DESCRIBED]

PARAMETERS = [
    *_under("What to add up", _QUESTION),
    *_under("Filters", [*_EXPLAINED_FILTERS, *_OTHER_FILTERS]),
    *_under("Options", _OPTIONS),
]
