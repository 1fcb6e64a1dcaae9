"""Every field of the cores that hold IATI records: the Standard's, from its tree, and the ones derived here."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import translate
from functools import cache
from typing import Any

from direct_indexing.documents.names import underscore_names
from direct_indexing.standard.nodes import Form, Node, underscored
from direct_indexing.standard.tree import ACTIVITY, ORGANISATION
from solr.fields import Field, Kind, Name

ROW_CORES = ("transaction", "budget", "result")


def declare(dotted: str, kind: Kind, description: str = "", **options: Any) -> Field:
    """A field known so far by its dotted name alone; `with_names` adds the others."""
    options.setdefault("indexed", bool(_any_of(_OFTEN_SEARCHED).match(dotted)))
    return Field(underscored(dotted), kind, aliases=(Name(dotted),), description=description, **options)


def dotted_name(field: Field) -> str:
    """The name that a field was declared with, such as `sector.code`."""
    return field.aliases[0].text


# These get an inverted index. The other codes, numbers and dates are searched by scanning their column, which is
# slower for a rare value but costs far less to write.
_OFTEN_SEARCHED = """
    hierarchy activity-status.code *humanitarian *recipient-*.code *sector.code any_* tag.code
    transaction.transaction-type.code *-org.narrative dataset.name activity_id duplicate
"""


@cache
def _any_of(patterns: str) -> re.Pattern[str]:
    """What matches any of these names, in which `*` stands for anything."""
    return re.compile("|".join(map(translate, patterns.split())))


def standard_fields(node: Node) -> Iterator[Field]:
    """A field for each value in and below an element, and for its code's name or its date's quarter."""
    for element, many in node.walk():
        # A marker may say "not targeted", so a bare query reaches markers through MARKER_WORDS alone.
        always_applies = not element.dotted.startswith("policy-marker")
        for value in element.values:
            searched = value.form in (Form.TEXT, Form.NAME) or value.field in _ALSO_IN_BARE_SEARCH
            yield declare(
                value.dotted,
                value.form.kind,
                many=many,
                catch_all=searched and always_applies,
                letter_case=_LETTER_CASES.get(value.form, str),
                ranges_in=POINTS.name if value.dotted == "location.point.pos" else "",
            )
            if value.label:
                is_searched = value.name == "code" and element.tag != "activity-status"
                kind = Kind.NAME if is_searched else Kind.CODE
                description = f"The name of {value.dotted}."
                yield declare(value.label, kind, description, many=many, catch_all=is_searched and always_applies)
            if value.quarter:
                yield declare(value.quarter, Kind.INTEGER, f"The calendar quarter of {value.dotted}.", many=many)


_ALSO_IN_BARE_SEARCH = ("iati_identifier", "organisation_identifier", "reporting_org_ref")
_LETTER_CASES = {Form.UPPER_CODE: str.upper, Form.CURRENCY: str.upper, Form.LANGUAGE: str.lower}

POINTS = declare("location.point.latlon", Kind.POINT, "Each point that is a place on Earth.", many=True, indexed=True)
LAYOUT = Field("layout", Kind.STORED, internal=True)
LOAD_STAMP = Field("load_stamp", Kind.INTEGER, indexed=False, stored=False, internal=True)
# When its publisher's last change arrived here, which publishers' own dates do not tell.
LAST_CHANGED = Field("last_changed", Kind.DATE, indexed=False, stored=False, internal=True)
MARKER_WORDS = Field("policy_marker_words", Kind.TEXT, many=True, catch_all=True, stored=False, internal=True)
DUPLICATE = declare("duplicate", Kind.BOOLEAN, "True on a copy that lost to another with the same identifier.")
ACTIVITY_ID = declare("activity_id", Kind.CODE, "The `id` of the row's activity.")

DATASET_FIELDS = [
    declare("dataset.id", Kind.CODE),
    declare("dataset.name", Kind.CODE),
    declare("dataset.extras.iati_version", Kind.CODE, "The version that the file states."),
    declare("dataset.extras.publisher", Kind.CODE, "The publisher's short name."),
    declare("dataset.extras.publisher_iati_id", Kind.CODE),
    declare("dataset.resources.url", Kind.CODE),
]
# These change with every edit of a file, so they are looked up on reading instead of being written to every activity.
CURRENT_DATASET_FIELDS = [
    declare(f"dataset.{name}", kind, "As in the dataset core.", computed_from=("dataset_id",))
    for name, kind in (
        ("metadata_created", Kind.DATE),
        ("metadata_modified", Kind.DATE),
        ("resources.hash", Kind.CODE),
        ("resources.last_modified", Kind.DATE),
    )
]
_IN_EFFECT = "The {} codes that totals use for the activity and its transactions, or for the one transaction."
EITHER_LEVEL_FIELDS = [
    *(
        declare(f"any_{thing}_code", Kind.CODE, _IN_EFFECT.format(thing), many=True, stored=False)
        for thing in ("country", "region", "sector")
    ),
    declare("any_humanitarian", Kind.BOOLEAN, "Whether totals count any of it as humanitarian.", stored=False),
]

ACTIVITY_FIELDS = [
    *standard_fields(ACTIVITY),
    declare("title.narrative.first", Kind.NAME, "The first title."),
    declare("title.narrative.display", Kind.STORED, "The English title, or else the first."),
    *(
        declare(f"activity-date.{name}", Kind.DATE, "The first activity-date of this type.")
        for name in ("start-planned", "start-actual", "end-planned", "end-actual")
    ),
    *(
        declare(f"activity-date.common.{end}", Kind.DATE, f"The actual {end}, or else the planned one.")
        for end in ("start", "end")
    ),
    declare(
        "policy-marker.combined",
        Kind.CODE,
        "The Standard's markers, as code and significance: 1__2 is gender equality as the principal objective.",
        many=True,
    ),
    MARKER_WORDS,
    POINTS,
    LAST_CHANGED,
    declare("document-link.category-codes-combined", Kind.CODE, "Each document's categories, with commas.", many=True),
    *EITHER_LEVEL_FIELDS,
    *DATASET_FIELDS,
    DUPLICATE,
]
ORGANISATION_FIELDS = [*standard_fields(ORGANISATION), *DATASET_FIELDS, DUPLICATE]

# What a row holds of its activity, so that it can be filtered, faceted and sorted on ...
_INDEXED_CONTEXT = """
    iati-identifier hierarchy humanitarian default-currency title.narrative activity-status.code
    reporting-org.ref reporting-org.type reporting-org.secondary-reporter reporting-org.narrative
    participating-org.ref activity-date.common.* recipient-country.code recipient-country.name recipient-region.code
    sector.code sector.vocabulary policy-marker.combined tag.code collaboration-type.code default-*.code
    dataset.name duplicate
"""
# ... and what is returned with it, and searched, through its activity. Writing these to every row would make the
# index half as large again.
_BORROWED_CONTEXT = """
    lang last-updated-datetime linked-data-uri budget-not-provided title.* description.* activity-status.*
    activity-scope.code reporting-org.* participating-org.* activity-date.* recipient-country.* recipient-region.*
    sector.* tag.* policy-marker.* humanitarian-scope.* default-aid-type.* capital-spend.percentage dataset.*
"""
# References have no column to be returned from, and highlighting needs the stored title.
_STORED_CONTEXT = ("iati_identifier", "reporting_org_ref", "title_narrative")


def _matching(patterns: str) -> list[Field]:
    return [field for field in ACTIVITY_FIELDS if not field.internal and _any_of(patterns).match(dotted_name(field))]


def borrowed(field: Field) -> Field:
    """A field of the activity core, as one of its rows has it."""
    searched_in = "activity" if field.computed_from is None and field.kind is not Kind.STORED else ""
    return replace(field, computed_from=(ACTIVITY_ID.name,), searched_in=searched_in)


INDEXED_CONTEXT = {
    # A bare query on a row searches its own text, and its activity's title and identifier.
    field.name: replace(
        field, catch_all=field.name in ("title_narrative", "iati_identifier"), stored=field.name in _STORED_CONTEXT
    )
    for field in _matching(_INDEXED_CONTEXT)
}
BORROWED_CONTEXT = [borrowed(field) for field in _matching(_BORROWED_CONTEXT) if field.name not in INDEXED_CONTEXT]
# The lists among the indexed context are held without their order, gaps and repeats, so they are borrowed too.
BORROWED_LISTS = frozenset(name for name, field in INDEXED_CONTEXT.items() if field.many and not field.stored)


def row_fields(core: str) -> list[Field]:
    """The fields of a core of rows: the element's own, and its activity's context."""
    either_level = EITHER_LEVEL_FIELDS if core == "transaction" else []
    own = standard_fields(ACTIVITY.child(core))
    return [*own, *either_level, *INDEXED_CONTEXT.values(), *BORROWED_CONTEXT, ACTIVITY_ID]


_ADDED_TO_ROWS = r"\.value(-[a-z]{3}\b|\.estimated|\.unconverted)"
_GIVEN_AS_ONE = ("transaction_provider_org_narr", "transaction_recipient_country_narr")


def with_names(core: str, fields: Iterable[Field]) -> Iterator[Field]:
    """The fields, each with every name by which IATI.cloud's clients know it in this core."""
    for field in fields:
        if not field.aliases:
            yield field
            continue
        dotted = dotted_name(field)
        # IATI.cloud returns a transaction's and a result's own dotted values as lists, even of one.
        listed = core != "budget" and dotted.startswith(f"{core}.") and not re.search(_ADDED_TO_ROWS, dotted)
        others = (name for name in dict.fromkeys(underscore_names(core, dotted)) if name != dotted)
        yield replace(
            field,
            aliases=(
                Name(dotted, "list" if listed else "same"),
                *(Name(name, _underscore_shape(core, name), digits=field.kind is Kind.BOOLEAN) for name in others),
            ),
        )


def _underscore_shape(core: str, name: str) -> Any:
    return "first" if core == "transaction" and name.startswith(_GIVEN_AS_ONE) else "same"
