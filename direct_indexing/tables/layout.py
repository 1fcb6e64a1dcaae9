"""Which tables there are, and their columns. Every element of the Standard that repeats is a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from direct_indexing.documents.money_fields import flow_fields, holders_in
from direct_indexing.standard.nodes import Node, Repeats, underscored
from direct_indexing.standard.tree import IDENTIFIER_FIELDS, TREES
from direct_indexing.tables.named_codes import NAMED_CODES
from solr.fields import Field, Kind

FLOWS = "flows"
ROOT_TABLES = {"activity": "activities", "organisation": "organisations"}
FLOW_CODES = ("type", "country", "sector", "sector_group", "reporting_org_type", "aid_type", "finance_type")
FLOW_ORGANISATIONS = ("provider_org", "receiver_org")
INDICATOR_PERIOD = "result_indicator_period"
MEASURES = ("target", "actual")
_ALREADY_PLURAL = ("legacy_data", "crs_add_other_flags")


@dataclass(frozen=True)
class Table:
    name: str
    kind: str  # of the records that its rows come from: activity or organisation
    description: str
    columns: tuple[Field, ...]  # beside `id`, which every table has
    element: str = ""  # its name in a record; empty for the record itself, and for the flows
    parent: "Table | None" = None


def name_column(code: str) -> str:
    """The column that has the name of a code."""
    return f"{code.removesuffix('_code')}_name"


def record_key(kind: str) -> str:
    """The column that has the id of a row's activity or organisation."""
    return f"{kind}_id"


def has_money(table: Table) -> bool:
    """Whether the table has converted values."""
    return any(holder.name == table.element for holder, _ in holders_in(table.kind))


@cache
def tables(currencies: tuple[str, ...]) -> dict[str, Table]:
    """Every table by name, each after its parent."""
    found = []
    for kind, tree in TREES.items():
        root = Table(ROOT_TABLES[kind], kind, f"One row for each {kind}.", _root_columns(kind, tree))
        found += [root, *_tables_below(root, tree, currencies, titles=())]
    found.append(_flows(found[0], currencies))
    return {table.name: table for table in found}


def _tables_below(parent: Table, node: Node, currencies: Sequence[str], titles: tuple[Field, ...]) -> Iterator[Table]:
    """`titles` are those of the elements above, so that an indicator's period says which indicator it is of."""
    kind = parent.kind
    keys = [Field(record_key(kind), Kind.CODE, description=f"The id in {ROOT_TABLES[kind]}.")]
    if parent.element:
        keys.append(Field("parent_id", Kind.CODE, description=f"The id in {parent.name}."))
    for element in _repeating_children(node):
        own = [*_value_columns(element), *_computed_columns(kind, element, currencies)]
        columns = (*keys, *_context_columns(kind), *titles, *own)
        description = f"One row for each {element.dotted.replace('.', '/')} of an {kind}."
        table = Table(_table_name(kind, element), kind, description, columns, element.field, parent)
        own_title = tuple(column for column in own if column.name == f"{element.field}_title_narrative")
        yield table
        yield from _tables_below(table, element, currencies, (*titles, *own_title))


def _table_name(kind: str, element: Node) -> str:
    name = element.field.replace("document_link", "document").replace("result_indicator", "indicator")
    if kind == "organisation":
        name = f"organisation_{name}"
    if name in _ALREADY_PLURAL:
        return name
    if name.endswith("y"):
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith("s") else f"{name}s"


def _repeating_children(node: Node) -> Iterator[Node]:
    for child in node.children:
        if child.repeats is Repeats.YES:
            yield child
        else:
            yield from _repeating_children(child)


def _value_columns(node: Node) -> Iterator[Field]:
    """The element's values, and those of the children that occur once. Of several narratives, the first is given."""
    for value in node.values:
        yield Field(value.field, value.form.kind)
        if value.label:
            yield Field(underscored(value.label), Kind.NAME, description=f"The name of {value.field}.")
        elif value.field in NAMED_CODES:
            yield Field(name_column(value.field), Kind.NAME, description=f"The name of {value.field}.")
    for child in node.children:
        if child.repeats is not Repeats.YES:
            yield from _value_columns(child)


def _computed_columns(kind: str, element: Node, currencies: Sequence[str]) -> Iterator[Field]:
    if any(holder.name == element.field for holder, _ in holders_in(kind)):
        value = f"{element.field}_value"
        for code in currencies:
            yield Field(f"{value}_{code.lower()}", Kind.NUMBER, description=f"In {code}, at the value date.")
        yield Field(f"{value}_estimated", Kind.BOOLEAN, description="True if another month's rate had to serve.")
        yield Field(f"{value}_unconverted_reason", Kind.CODE, description="Why a converted value is missing.")
    if element.field == "budget":
        yield Field("budget_replaced", Kind.BOOLEAN, description="Whether revised budgets cover all its days.")
        yield Field("budget_replaced_share", Kind.NUMBER, description="The share of days that they cover, if not all.")
    if element.field == INDICATOR_PERIOD:
        for measure in MEASURES:
            description = f"If the period has just one {measure}. All are in indicator_period_{measure}s."
            yield Field(f"{INDICATOR_PERIOD}_{measure}_value", Kind.CODE, description=description)
    if element.field == "location":
        yield from (Field(name, Kind.NUMBER, description="In degrees.") for name in ("latitude", "longitude"))


def _context_columns(kind: str) -> list[Field]:
    """What every row repeats of its activity or organisation."""
    return [
        Field(IDENTIFIER_FIELDS[kind], Kind.REFERENCE),
        Field("title", Kind.NAME, description="The activity's title, in English if it has that; or the name."),
        Field("reporting_org_ref", Kind.REFERENCE),
        Field("reporting_org_name", Kind.NAME),
        Field("dataset_id", Kind.CODE, description="The file that it came from."),
        Field("secondary", Kind.BOOLEAN, description="True for a secondary reporter or republisher. Totals omit it."),
        Field("excluded", Kind.BOOLEAN, description="True if an operator has taken it out of totals."),
        Field("duplicate", Kind.BOOLEAN, description="True on a copy that lost to another with its identifier."),
    ]


def _root_columns(kind: str, tree: Node) -> tuple[Field, ...]:
    return _distinct([*_context_columns(kind), *_value_columns(tree)])


def _flows(activities: Table, currencies: Sequence[str]) -> Table:
    columns = [Field("activity_id", Kind.CODE, description="The id in activities."), *_context_columns("activity")]
    for field in flow_fields(currencies):
        if not field.internal:
            columns.append(Field(field.name, field.kind, description=field.description))
        if field.name in (*FLOW_CODES, *FLOW_ORGANISATIONS):
            columns.append(Field(name_column(field.name), Kind.NAME, description=f"The name of {field.name}."))
    description = "Every transaction and effective budget, split by place, sector and quarter. The rows add up."
    return Table(FLOWS, "activity", description, _distinct(columns), parent=activities)


def _distinct(columns: list[Field]) -> tuple[Field, ...]:
    by_name: dict[str, Field] = {}
    for column in columns:
        by_name.setdefault(column.name, column)
    return tuple(by_name.values())
