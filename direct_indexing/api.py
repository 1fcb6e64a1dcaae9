"""What the IATI app adds to the API, beside its cores and formats."""

from direct_indexing.chains.views import chain
from direct_indexing.changes import views as changes
from direct_indexing.datastore.views import datastore
from direct_indexing.tables import views as tables
from direct_indexing.tables.cores import table_cores
from direct_indexing.totals import parameters as totals_parameters
from direct_indexing.totals.suggestions import KINDS
from direct_indexing.totals.views import USUAL_ROWS, suggest, totals
from iaticloud.api.interface import Dialect, Endpoint, Example, Parameter

ENDPOINTS = [
    Endpoint(
        "totals",
        totals,
        "Money split by place, sector and time, so that the rows add up.",
        totals_parameters.PARAMETERS,
        downloads=("csv", "xlsx"),
        builder_title="Build a total",
        advice="To add money up by country or sector, use totals. A facet on the transaction core counts a transaction "
        "in full under each of its activity's countries.",
    ),
    Endpoint(
        "chain",
        chain,
        "The activities that fund an activity and that it funds, with the amounts that each side reports.",
        [
            Parameter("id", "The activity's identifier."),
            Parameter("direction", "up for its funders, or down for those that it funds. The default is both."),
            Parameter("depth", "How many links to follow. The default is all.", "integer"),
            Parameter("currency", "Any currency that has rates. The default is USD."),
        ],
    ),
    Endpoint(
        "suggest",
        suggest,
        "Countries, sectors and organisations whose names complete a text.",
        [
            Parameter("q", "The start of a name, or a code."),
            Parameter("kind", f"Any of {', '.join(KINDS)}, with commas between."),
            Parameter("rows", f"How many to return. The default is {USUAL_ROWS}.", "integer"),
        ],
    ),
    Endpoint(
        "changes",
        changes.changes,
        "The activities that their publishers added, changed or removed, in order.",
        [
            Parameter("since", "A time, now, or the cursor of the last reply. Without it, all that are kept."),
            Parameter("rows", f"How many to return. The default is {changes.USUAL_ROWS:,}.", "integer"),
        ],
    ),
    Endpoint("tables", tables.list_tables, "The flat tables. /api/v2/tables/NAME gives one for any search.", []),
    Endpoint("snapshot", tables.latest_snapshot, "Describes the latest snapshot of every table, as Parquet.", []),
]
TABLES = [table_cores]
PARAMETERS = [
    Parameter("duplicates", "With all, the copies of an identifier that lost to another are included."),
    Parameter("secondary", "On the flow core, includes secondary reporters and republishers.", "boolean"),
    Parameter("excluded", "On the flow core, includes the activities that an operator has excluded.", "boolean"),
]
DIALECTS = [
    Dialect("search", "A client of IATI.cloud changes only the host name."),
    Dialect("datastore", "So does a client of the official IATI Datastore.", datastore),
]

_BRIEFLY = "fl=iati_identifier,title_narrative"
EXAMPLES = [
    Example("Search all text", "activity", "q=water", f"{_BRIEFLY},reporting_org_narrative", "rows=3"),
    Example(
        "Filter by country, sector and date",
        "activity",
        "fq=any_country_code:KE",
        "fq=any_sector_code:14*",
        "fq=activity_date_start_common:[2020 TO NOW]",
        _BRIEFLY,
    ),
    Example("Phrases, wildcards and near misses", "activity", 'q="clean water" OR sanit* OR helth~1', _BRIEFLY),
    Example(
        "A search box, with highlights",
        "activity",
        "q=water schools",
        "defType=edismax",
        "qf=title_narrative^3 description_narrative",
        "hl=true",
        "fl=id,title_narrative",
        "rows=3",
    ),
    Example("Count by publisher", "activity", "facet.field=reporting_org_narrative", "facet.limit=10", "rows=0"),
    Example(
        "Count by year",
        "activity",
        "facet.range=activity_date_start_common",
        "facet.range.start=NOW/YEAR-10YEARS",
        "facet.range.end=NOW",
        "facet.range.gap=+1YEAR",
        "rows=0",
    ),
    Example(
        "Sum disbursements by publisher",
        "transaction",
        "fq=transaction_type:3",
        "json.facet={by:{type:terms, field:reporting_org_ref, facet:{usd:'sum(transaction_value_usd)'}}}",
        "rows=0",
    ),
    Example(
        "Transactions, chosen by their activity",
        "transaction",
        "fq=activity:(water AND activity_status_code:2)",
        "fl=iati_identifier,transaction_date_iso_date,transaction_value_usd",
        "sort=transaction_value_usd desc",
        "rows=5",
    ),
    Example("Spending by country and year", "totals", "type=3,4", "group_by=country,year", "q=water"),
    Example(
        "Fiscal years, in constant euros",
        "totals",
        "group_by=fiscal_year",
        "year_start=7",
        "currency=EUR",
        "prices=2020",
    ),
    Example("The ten largest funders", "totals", "group_by=funder", "sort=-value", "limit=10"),
]
