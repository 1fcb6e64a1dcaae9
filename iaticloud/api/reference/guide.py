"""What the page at /api/ and the OpenAPI file say. Whatever is particular to an app comes from its declarations."""

from django.conf import settings

from iaticloud import registry
from iaticloud.api.declarations import Parameter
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
    Kind.POINT: ("point", "Latitude and longitude. Takes a box, such as [-17,32 TO -9,36], or {!geofilt}."),
    Kind.STORED: ("stored", "Returned, never searched."),
}
_SELECT_PARAMETERS = (
    Parameter("q", "The search, in Solr's syntax. Bare words search all text. The default is everything."),
    Parameter("fq", "A filter, in the same syntax. Repeat it for more.", "array"),
    Parameter("fl", "The fields to return: names, globs such as sector*, alias:name, functions, score."),
    Parameter("sort", "A field or function, then asc or desc."),
    Parameter("rows", "How many documents: 10 by default, any number, or all."),
    Parameter("start", "How many documents to skip.", "integer"),
    Parameter("cursorMark", "Pages instead of start: send *, then each reply's nextCursorMark."),
    Parameter("wt", "The format."),
    Parameter("q.op", "AND or OR, between words with no operator."),
    Parameter("defType", "With edismax, q is a search box's text, looked for in the fields of qf."),
    Parameter("qf", "For edismax: fields, each with an optional ^weight."),
    Parameter("facet.field", "Counts for each value of a field. See also facet.limit and facet.mincount.", "array"),
    Parameter("facet.range", "Counts by range, with facet.range.start, facet.range.end and facet.range.gap.", "array"),
    Parameter("facet.pivot", "Nested counts, for fields with commas between.", "array"),
    Parameter("json.facet", "Solr's JSON facets: terms, range and query, with sums and other figures."),
    Parameter("stats.field", "The sum, mean, least and greatest value of a field.", "array"),
    Parameter("group", "Groups the documents by group.field.", "boolean"),
    Parameter("group.field", "A field with one value.", "array"),
    Parameter("hl", "Highlights the matches in the fields of hl.fl.", "boolean"),
    Parameter("hl.fl", "The fields to highlight."),
    Parameter("debugQuery", "Shows the parsed query, and explains each score.", "boolean"),
)


def select_parameters() -> list[Parameter]:
    """Returns the chief parameters of a core: those of every core, and then those that apps declare."""
    return [*_SELECT_PARAMETERS, *registry.declared("api", "PARAMETERS")]


def _uses(field: Field) -> str:
    if not fields.is_in_solr(field):
        if field.searched_in:
            return f"search (through the {field.searched_in})"
        return "return only"
    if field.kind is Kind.TEXT:
        return "search"
    return "search, facet" if field.many else "search, facet, sort"


def field_reference(core: Core) -> list[dict[str, object]]:
    """Returns a row of the page's table for each field that clients can name."""
    return [
        {
            "names": [name.text for name in field.names],
            "type": KINDS[field.kind][0],
            "list": field.many,
            "uses": _uses(field),
            "description": field.description,
        }
        for field in core.fields.values()
        if field.names
    ]


def stated_limits() -> list[tuple[str, str]]:
    """Returns each limit's subject and size, in words."""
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
