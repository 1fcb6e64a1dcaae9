"""What the page at /api/ and the OpenAPI file say. The cores, fields and formats come from their declarations."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.conf import settings

from iaticloud.api.protocol import limits
from iaticloud.api.query import fields
from solr.fields import Core, Field, Kind

KINDS = {
    Kind.CODE: ("code", "Matched whole and exactly."),
    Kind.REFERENCE: ("reference", "Matched whole, in any case. Facet values are in lower case."),
    Kind.TEXT: ("text", "Matched by word, in any case, number and spelling. =word is that form only."),
    Kind.NAME: ("name", "Matched like text. Faceted and sorted as a whole."),
    Kind.NUMBER: ("number", "Can be summed."),
    Kind.INTEGER: ("integer", "A whole number."),
    Kind.DATE: ("date", "Takes 2024, 2024-06, 2024-06-30, a full ISO moment, or NOW-1YEAR."),
    Kind.BOOLEAN: ("boolean", "Takes true, false, 1 or 0."),
    Kind.STORED: ("stored", "Returned, never searched."),
}
# Each has its name, JSON type and meaning.
SELECT_PARAMETERS = (
    ("q", "string", "The search, in Solr's syntax. Bare words search all text. The default is everything."),
    ("fq", "array", "A filter, in the same syntax. Repeat it for more."),
    ("fl", "string", "The fields to return: names, globs such as sector*, alias:name, functions, score."),
    ("sort", "string", "A field or function, then asc or desc."),
    ("rows", "string", "How many documents: 10 by default, any number, or all."),
    ("start", "integer", "How many documents to skip."),
    ("cursorMark", "string", "Pages instead of start: send *, then each reply's nextCursorMark."),
    ("wt", "string", "The format."),
    ("duplicates", "string", "With all, the copies of an identifier that lost to another are included."),
    ("secondary", "boolean", "On the flow core, includes secondary reporters and republishers."),
    ("excluded", "boolean", "On the flow core, includes the activities that an operator has excluded."),
    ("q.op", "string", "AND or OR, between words with no operator."),
    ("defType", "string", "With edismax, q is a search box's text, looked for in the fields of qf."),
    ("qf", "string", "For edismax: fields, each with an optional ^weight."),
    ("facet.field", "array", "Counts for each value of a field. See also facet.limit and facet.mincount."),
    ("facet.range", "array", "Counts by range, with facet.range.start, facet.range.end and facet.range.gap."),
    ("facet.pivot", "array", "Nested counts, for fields with commas between."),
    ("json.facet", "string", "Solr's JSON facets: terms, range and query, with sums and other figures."),
    ("stats.field", "array", "The sum, mean, least and greatest value of a field."),
    ("group", "boolean", "Groups the documents by group.field."),
    ("group.field", "array", "A field with one value."),
    ("hl", "boolean", "Highlights the matches in the fields of hl.fl."),
    ("hl.fl", "string", "The fields to highlight."),
    ("debugQuery", "boolean", "Shows the parsed query, and explains each score."),
)
TOTALS_DIMENSIONS = (
    "country sector sector_group year quarter reporting_org reporting_org_type provider_org receiver_org aid_type "
    "finance_type humanitarian"
).split()
OTHER_ENDPOINTS = {
    "totals": (
        "Money split by place, sector and time, so that the rows add up.",
        (
            ("type", "string", "Transaction type codes, or budget. The default is 3,4."),
            ("group_by", "string", f"Any of type, {', '.join(TOTALS_DIMENSIONS)}. Each is also a filter."),
            ("q", "string", "A search of activities. A match needs every word."),
            ("currency", "string", "A converted currency. The default is USD."),
            ("net", "boolean", "Takes out money that an activity passes on from its own incoming funds."),
            ("secondary", "boolean", "Counts secondary reporters and republishers too."),
            ("excluded", "boolean", "Counts the activities that an operator has excluded too."),
            ("duplicates", "string", "With all, every copy of an activity is counted."),
            ("sector_vocabulary", "string", "Splits by another vocabulary than DAC's, such as 99."),
            ("wt", "string", "json, csv or xlsx."),
            *((name, "string", "A filter: codes or names, with commas between.") for name in TOTALS_DIMENSIONS),
        ),
    ),
    "suggest": (
        "Countries, sectors and organisations whose names complete a text.",
        (
            ("q", "string", "The start of a name, or a code."),
            ("kind", "string", "Any of country, region, sector, sector_group and organisation, with commas between."),
            ("rows", "integer", "How many to return. The default is 10."),
        ),
    ),
    "convert": (
        "An amount in another currency, with the rate, source and month used.",
        (
            ("amount", "number", "The amount."),
            ("from", "string", "Its currency, such as EUR."),
            ("to", "string", "The currency wanted."),
            ("date", "string", "The day, such as 2020-03-15."),
        ),
    ),
}


@dataclass(frozen=True)
class Example:
    title: str
    endpoint: str
    lines: str  # a parameter on each

    @property
    def address(self) -> str:
        pairs = [line.partition("=")[::2] for line in self.lines.splitlines()]
        return f"/api/v2/{self.endpoint}?{urlencode(pairs)}"


def _example(title: str, endpoint: str, *lines: str) -> Example:
    return Example(title, endpoint, "\n".join(lines))


_BRIEFLY = "fl=iati_identifier,title_narrative"
EXAMPLES = (
    _example("Search all text", "activity", "q=water", f"{_BRIEFLY},reporting_org_narrative", "rows=3"),
    _example(
        "Filter by country, sector and date",
        "activity",
        "fq=any_country_code:KE",
        "fq=any_sector_code:14*",
        "fq=activity_date_start_common:[2020 TO NOW]",
        _BRIEFLY,
    ),
    _example("Phrases, wildcards and near misses", "activity", 'q="clean water" OR sanit* OR helth~1', _BRIEFLY),
    _example(
        "A search box, with highlights",
        "activity",
        "q=water schools",
        "defType=edismax",
        "qf=title_narrative^3 description_narrative",
        "hl=true",
        "fl=id,title_narrative",
        "rows=3",
    ),
    _example("Count by publisher", "activity", "facet.field=reporting_org_narrative", "facet.limit=10", "rows=0"),
    _example(
        "Count by year",
        "activity",
        "facet.range=activity_date_start_common",
        "facet.range.start=NOW/YEAR-10YEARS",
        "facet.range.end=NOW",
        "facet.range.gap=+1YEAR",
        "rows=0",
    ),
    _example(
        "Sum disbursements by publisher",
        "transaction",
        "fq=transaction_type:3",
        "json.facet={by:{type:terms, field:reporting_org_ref, facet:{usd:'sum(transaction_value_usd)'}}}",
        "rows=0",
    ),
    _example(
        "Transactions, chosen by their activity",
        "transaction",
        "fq=activity:(water AND activity_status_code:2)",
        "fl=iati_identifier,transaction_date_iso_date,transaction_value_usd",
        "sort=transaction_value_usd desc",
        "rows=5",
    ),
    _example("Spending by country and year", "totals", "type=3,4", "group_by=country,year", "q=water"),
    _example("Convert a currency", "convert", "amount=100", "from=EUR", "to=USD", "date=2020-03-15"),
)


def uses(field: Field) -> str:
    if not fields.is_in_solr(field):
        return f"search (through the {field.searched_in})" if field.searched_in else "return only"
    if field.kind is Kind.TEXT:
        return "search"
    return "search, facet" if field.many else "search, facet, sort"


def field_reference(core: Core) -> list[dict[str, object]]:
    return [
        {
            "names": [name.text for name in field.names],
            "type": KINDS[field.kind][0],
            "list": field.many,
            "uses": uses(field),
            "description": field.description,
        }
        for field in core.fields.values()
        if field.names
    ]


def stated_limits() -> list[tuple[str, str]]:
    rate = settings.API_REQUESTS_PER_MINUTE
    return [
        ("Rows in a download", "no limit"),
        ("Time for a query", f"{settings.API_QUERY_SECONDS:g} seconds"),
        ("Requests from one address", f"{rate:,} a minute" if rate else "no limit"),
        ("Size of a request", f"{limits.REQUEST_CHARACTERS:,} characters"),
        ("Clauses", f"{limits.CLAUSES:,}"),
        ("Nesting", f"{limits.NESTING} levels"),
        ("Facet values", f"{settings.API_FACET_VALUES:,}"),
        ("Grouped or highlighted documents", f"{limits.UNSTREAMED_DOCUMENTS:,}"),
    ]
