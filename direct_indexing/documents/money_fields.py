"""The fields that hold converted values, sums and split rows."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import orjson
from django.conf import settings

from direct_indexing.documents.columns import Layout
from direct_indexing.documents.core import Computed, OfActivities
from direct_indexing.documents.fields import ACTIVITY_ID, DUPLICATE, LOAD_STAMP, borrowed, declare
from direct_indexing.money import sums
from direct_indexing.money.amounts import HOLDERS, Holder, every_holder
from direct_indexing.money.shares import UNSPECIFIED
from solr.fields import Core, Document, Field, Kind, Parent

SUFFIXES = [code.lower() for code in settings.IATI_CURRENCIES]
STAND_IN_NAMES = Field("stand_in_names", Kind.CODE, many=True, indexed=False, stored=False, internal=True)
# Whether an activity's money counts. Its flow rows have them too.
STANDING_FIELDS = [
    declare(name, Kind.BOOLEAN, description, indexed=True)
    for name, description in (
        ("secondary", "True if a secondary reporter or a listed republisher published the activity."),
        ("excluded", "True if an operator has taken the activity out of totals."),
        ("doubtful", "True if the activity spends over USD 10m, and over 100 times its plans."),
    )
]

_QUOTE_PARTS = (
    ("rate", Kind.NUMBER, "Units of {} for one of the value's currency."),
    ("source", Kind.CODE, "Whose rate gave the value in {}."),
    ("month", Kind.CODE, "The month of the rate that gave the value in {}."),
    ("estimated", Kind.BOOLEAN, "Whether the rate into {} is another month's."),
)
_parsed_quotes = lru_cache(maxsize=8192)(orjson.loads)


def _holders(core: str) -> list[tuple[Holder, bool]]:
    """Each with whether its values are lists in this core."""
    if core in HOLDERS:
        return [(holder, True) for holder in every_holder(HOLDERS[core])]
    return [(holder, False) for holder in HOLDERS["activity"] if holder.name == core]


def stored_money(core: str) -> Iterator[Field]:
    for holder, many in _holders(core):
        value = f"{holder.dotted}.value"
        for code in settings.IATI_CURRENCIES:
            yield declare(f"{value}-{code.lower()}", Kind.NUMBER, f"In {code}, at the value date.", many=many)
        yield Field(f"{holder.value}_quotes", Kind.STORED, many=many, internal=True)
        yield declare(f"{value}.estimated", Kind.BOOLEAN, "True if another month's rate had to serve.", many=many)
        yield declare(f"{value}.unconverted-reason", Kind.CODE, "Why a converted value is missing.", many=many)
        if holder.name == "budget":
            yield declare("budget.replaced", Kind.BOOLEAN, "Whether revised budgets cover all its days.", many=many)
            partly = "The share of its days that revised budgets cover, if that is some but not all."
            yield declare("budget.replaced-share", Kind.NUMBER, partly, many=many)
    if core == "activity":
        yield from _sum_fields()
        yield from STANDING_FIELDS
        yield STAND_IN_NAMES


def _sum_fields() -> Iterator[Field]:
    for scope in sums.SCOPES:
        for category in sums.CATEGORIES:
            name = f"{scope}.{category.replace('_', '-')}"
            yield declare(f"{name}.value", Kind.NUMBER, f"The sum in {name}.currency, each value converted first.")
            yield declare(f"{name}.currency", Kind.CODE, "The activity's default currency.")
            yield from (
                declare(f"{name}.value-{each}", Kind.NUMBER, f"The sum in {each.upper()}.") for each in SUFFIXES
            )
    for holder in HOLDERS["activity"]:
        for each in SUFFIXES:
            yield declare(f"{holder.dotted}.value-{each}.sum", Kind.NUMBER, "All types; replaced budgets left out.")
    targets = {
        "": "USD",
        **{f"-{each}": each.upper() for each in SUFFIXES[1:]},
        "-default-currency": "the sums' currency",
    }
    for whose, prefix in (("its", ""), ("its children's", "child-")):
        for ending, target in targets.items():
            description = f"How many of {whose} values have no rate into {target}."
            yield declare(f"{prefix}unconverted-values{ending}", Kind.INTEGER, description)
    of_children = "The children's effective budgets, in this activity's default currency."
    yield declare("related-budget.value", Kind.NUMBER, of_children, many=True)
    for end in ("start", "end"):
        yield declare(f"related-budget.period-{end}.iso-date", Kind.DATE, of_children, many=True)
        yield declare(f"related-budget.period-{end}.quarter", Kind.INTEGER, of_children, many=True)


def computed_money(core: str) -> Iterator[Computed]:
    """A rate, its source and its month are the same for many values, so they are stored as one text."""

    def of_quote(source: str, target: int, part: int, document: Document, layout: Layout) -> Any:
        def pick(text: str | None) -> Any:
            quote = _parsed_quotes(text)[target] if text else None
            return quote and quote[part]

        held = document.get(source)
        return [pick(text) for text in held] if isinstance(held, list) else pick(held)

    def copy_of(source: str, document: Document, layout: Layout) -> Any:
        return document.get(source)

    for holder, many in _holders(core):
        quotes = f"{holder.value}_quotes"
        for target, code in enumerate(settings.IATI_CURRENCIES):
            name = f"{holder.dotted}.value-{code.lower()}.conversion"
            for part, (ending, kind, description) in enumerate(_QUOTE_PARTS):
                field = declare(f"{name}-{ending}", kind, description.format(code), many=many, computed_from=(quotes,))
                yield Computed(field, partial(of_quote, quotes, target, part))
            field = declare(
                f"{name}-currency", Kind.CODE, "The value's own.", many=many, computed_from=(holder.currency,)
            )
            yield Computed(field, partial(copy_of, holder.currency))


def sector_group(sector: str) -> str:
    return sector if sector == UNSPECIFIED else sector[:3]


class FlowCore(OfActivities):
    def __init__(self, activities: Core) -> None:
        self.activities = activities
        super().__init__(
            "flow",
            _FLOW_FIELDS,
            description="Every transaction and effective budget, split by place, sector and quarter. The rows add up.",
            parent=Parent(activities.name, ACTIVITY_ID.name),
            hides_duplicates=True,
            hidden_flags=("secondary", "excluded"),
            needs_update_log=False,
        )

    def complete(self, documents: list[Document], wanted: frozenset[str]) -> None:
        super().complete(documents, wanted)
        if "sector_group" in wanted:
            for document in documents:
                document["sector_group"] = sector_group(document["sector"])


def _flow_field(name: str, kind: Kind, description: str, indexed: bool = False) -> Field:
    # Returned from the column that totals are made from, rather than stored a second time.
    return Field(name, kind, description=description, indexed=indexed, stored=False)


_FLOW_FIELDS = [
    borrowed(Field("iati_identifier", Kind.REFERENCE, description="The activity's identifier.")),
    _flow_field(ACTIVITY_ID.name, Kind.CODE, ACTIVITY_ID.description, indexed=True),
    _flow_field("type", Kind.CODE, "A transaction type code, or budget.", indexed=True),
    _flow_field("year", Kind.INTEGER, "Of the transaction date, or of this part of the budget.", indexed=True),
    _flow_field("quarter", Kind.CODE, "As in 2020-Q1.", indexed=True),
    _flow_field("country", Kind.CODE, "A country or region code, or unspecified.", indexed=True),
    _flow_field("sector", Kind.CODE, "A DAC sector code, a three-digit group, or unspecified.", indexed=True),
    Field(
        "sector_group",
        Kind.CODE,
        description="Its first three digits; search sector:122*.",
        computed_from=("sector",),
    ),
    *(
        _flow_field(f"{role}_org", Kind.CODE, "Its reference in capitals, or else its name.", indexed=True)
        for role in ("reporting", "provider", "receiver")
    ),
    _flow_field("reporting_org_type", Kind.CODE, "An organisation type code."),
    _flow_field("aid_type", Kind.CODE, "The transaction's, or else the activity's default."),
    _flow_field("finance_type", Kind.CODE, "The transaction's, or else the activity's default."),
    _flow_field("humanitarian", Kind.BOOLEAN, "As flagged or, with no flag, by its sector.", indexed=True),
    _flow_field("value", Kind.NUMBER, "This row's part of the amount, in its own currency."),
    _flow_field("currency", Kind.CODE, "The currency of value."),
    *(_flow_field(f"value_{each}", Kind.NUMBER, f"This row's part in {each.upper()}.") for each in SUFFIXES),
    _flow_field("net_share", Kind.NUMBER, "The part that is not passed on from incoming funds; absent means 1."),
    _flow_field("estimated", Kind.BOOLEAN, "True if another month's rate had to serve.", indexed=True),
    _flow_field("repaired", Kind.BOOLEAN, "True if percentages were not used as published.", indexed=True),
    *(_flow_field(flag.name, Kind.BOOLEAN, flag.description, indexed=True) for flag in (*STANDING_FIELDS, DUPLICATE)),
    # The transaction or budget behind a row that lacks a converted value, so that those can be counted once.
    Field("unconverted_id", Kind.CODE, stored=False, internal=True),
    # Year, place and sector in one column: one pass over it is far quicker than three nested facets.
    Field("cell", Kind.CODE, indexed=False, stored=False, internal=True),
    LOAD_STAMP,
]
