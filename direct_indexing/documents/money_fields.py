"""The fields that hold converted values, sums and split rows."""

from collections.abc import Iterator, Sequence

from direct_indexing.documents.fields import ACTIVITY_ID, DUPLICATE, LOAD_STAMP, borrowed, declare
from direct_indexing.money import sums
from direct_indexing.money.amounts import HOLDERS, Holder, every_holder
from direct_indexing.money.shares import UNSPECIFIED
from solr.fields import Field, Kind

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


def holders_in(core: str) -> list[tuple[Holder, bool]]:
    """The elements with money that a core holds, each with whether its values are lists there."""
    if core in HOLDERS:
        return [(holder, True) for holder in every_holder(HOLDERS[core])]
    return [(holder, False) for holder in HOLDERS["activity"] if holder.name == core]


def stored_money(core: str, currencies: Sequence[str]) -> Iterator[Field]:
    """The converted values and the sums that a core stores."""
    for holder, many in holders_in(core):
        value = f"{holder.dotted}.value"
        for code in currencies:
            yield declare(f"{value}-{code.lower()}", Kind.NUMBER, f"In {code}, at the value date.", many=many)
        yield Field(f"{holder.value}_quotes", Kind.STORED, many=many, internal=True)
        yield declare(f"{value}.estimated", Kind.BOOLEAN, "True if another month's rate had to serve.", many=many)
        yield declare(f"{value}.unconverted-reason", Kind.CODE, "Why a converted value is missing.", many=many)
        if holder.name == "budget":
            yield declare("budget.replaced", Kind.BOOLEAN, "Whether revised budgets cover all its days.", many=many)
            partly = "The share of its days that revised budgets cover, if that is some but not all."
            yield declare("budget.replaced-share", Kind.NUMBER, partly, many=many)
    if core == "activity":
        yield from _sum_fields(currencies)
        yield from STANDING_FIELDS
        yield STAND_IN_NAMES


def _sum_fields(currencies: Sequence[str]) -> Iterator[Field]:
    for scope in sums.SCOPES:
        for category in sums.CATEGORIES:
            name = f"{scope}.{category.replace('_', '-')}"
            yield declare(f"{name}.value", Kind.NUMBER, f"The sum in {name}.currency, each value converted first.")
            yield declare(f"{name}.currency", Kind.CODE, "The activity's default currency.")
            for code in currencies:
                yield declare(f"{name}.value-{code.lower()}", Kind.NUMBER, f"The sum in {code}.")
    for holder in HOLDERS["activity"]:
        for code in currencies:
            name = f"{holder.dotted}.value-{code.lower()}.sum"
            yield declare(name, Kind.NUMBER, "All types; replaced budgets left out.")
    others = {f"-{code.lower()}": code for code in currencies[1:]}
    targets = {"": "USD", **others, "-default-currency": "the sums' currency"}
    for whose, prefix in (("its", ""), ("its children's", "child-")):
        for ending, target in targets.items():
            description = f"How many of {whose} values have no rate into {target}."
            yield declare(f"{prefix}unconverted-values{ending}", Kind.INTEGER, description)
    of_children = "The children's effective budgets, in this activity's default currency."
    yield declare("related-budget.value", Kind.NUMBER, of_children, many=True)
    for end in ("start", "end"):
        yield declare(f"related-budget.period-{end}.iso-date", Kind.DATE, of_children, many=True)
        yield declare(f"related-budget.period-{end}.quarter", Kind.INTEGER, of_children, many=True)


def sector_group(sector: str) -> str:
    """The three-digit group of a DAC sector, or `unspecified`."""
    return sector if sector == UNSPECIFIED else sector[:3]


def _flow_field(name: str, kind: Kind, description: str, indexed: bool = False) -> Field:
    # Returned from the column that totals are made from, rather than stored a second time.
    return Field(name, kind, description=description, indexed=indexed, stored=False)


def flow_fields(currencies: Sequence[str]) -> list[Field]:
    """The fields of a split row, with a value in each of the currencies."""
    return [
        borrowed(Field("iati_identifier", Kind.REFERENCE, description="The activity's identifier.")),
        _flow_field(ACTIVITY_ID.name, Kind.CODE, ACTIVITY_ID.description, indexed=True),
        _flow_field("type", Kind.CODE, "A transaction type code, budget or planned.", indexed=True),
        _flow_field("year", Kind.INTEGER, "Of the transaction date, or of this part of the plan.", indexed=True),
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
        *(_flow_field(f"value_{to.lower()}", Kind.NUMBER, f"This row's part in {to}.") for to in currencies),
        _flow_field("estimated", Kind.BOOLEAN, "True if another month's rate had to serve.", indexed=True),
        _flow_field("repaired", Kind.BOOLEAN, "True if percentages were not used as published.", indexed=True),
        *(
            _flow_field(flag.name, Kind.BOOLEAN, flag.description, indexed=True)
            for flag in (*STANDING_FIELDS, DUPLICATE)
        ),
        LOAD_STAMP,
    ]
