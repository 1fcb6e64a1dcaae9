"""Makes the tables' rows from the ledger's records, which are far quicker to read than Solr's documents."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from direct_indexing.documents import derived
from direct_indexing.documents.money_fields import sector_group
from direct_indexing.documents.points import read_point
from direct_indexing.ledger import codelists, content
from direct_indexing.ledger.family import Families
from direct_indexing.ledger.rates import current_exchange
from direct_indexing.models import Dataset, Entry
from direct_indexing.money import amounts, budgets
from direct_indexing.money.accounts import Accounts
from direct_indexing.money.doubts import doubt_about
from direct_indexing.money.splitting import stand_in_names
from direct_indexing.reading.records import GROUPS, Record, group
from direct_indexing.standard.tree import IDENTIFIER_FIELDS, TREES
from direct_indexing.tables import layout
from direct_indexing.tables.layout import FLOW_CODES, FLOW_ORGANISATIONS, FLOWS, Table, name_column
from direct_indexing.tables.named_codes import NAMED_CODES, NamedCode
from direct_indexing.totals import code_names
from solr.fields import Document

_FLOW_FLAGS = {"estimated": False, "repaired": False}


class RowMaker:
    """Makes the rows of some tables. A row may hold more than its table's columns."""

    def __init__(self, wanted: Collection[Table], only_counted_flows: bool = False) -> None:
        self._only_counted_flows = only_counted_flows
        self._wanted = {table.name for table in wanted}
        self._children: dict[str, dict[str, Table]] = defaultdict(dict)
        self._codelists = codelists.current()
        self._named_codes = {table.name: _codes_to_name(table) for table in wanted}
        for table in wanted:
            while table.parent and table.element:
                self._children[table.parent.name][table.element] = table
                table = table.parent
        self._exchange = current_exchange()
        self._shows_money = any(map(layout.has_money, wanted))

    def rows(self, keys: Sequence[str]) -> Iterator[tuple[str, Iterable[Document]]]:
        """For each entry with one of these keys, in their order, yields each table's name with its rows."""
        entries = Entry.objects.defer("rates_used").in_bulk(keys)
        datasets = Dataset.objects.filter(pk__in={entry.dataset_id for entry in entries.values()})
        dataset_ids = dict(datasets.values_list("pk", "uid"))
        families = Families(list(entries.values())) if FLOWS in self._wanted else None
        for key, record in content.records(key for key in keys if key in entries):
            entry = entries[key]
            if not self._has_rows(entry.kind, record):
                continue
            is_left_out = self._only_counted_flows and (entry.is_secondary or entry.excluded)
            accounts = None
            if families and entry.kind == "activity" and not is_left_out:
                accounts = Accounts(entry.kind, record, families.of(entry), self._exchange, self._codelists)
            elif self._shows_money:
                self._convert(entry.kind, record)
            derived.add_names(record, entry.kind, self._codelists)
            context = _context(entry, record) | {"dataset_id": dataset_ids.get(entry.dataset_id)}
            if accounts:
                yield FLOWS, self._flows(key, record, accounts, context)
            made: dict[str, list[Document]] = defaultdict(list)
            self._add_rows(layout.ROOT_TABLES[entry.kind], [record], [key], context, made)
            yield from made.items()

    def _has_rows(self, kind: str, record: Record) -> bool:
        """Most activities lack most elements, and then need no work."""
        root = layout.ROOT_TABLES[kind]
        if root in self._wanted or FLOWS in self._wanted:
            return True
        return any(element in record.get(GROUPS, ()) for element in self._children[root])

    def _convert(self, kind: str, record: Record) -> None:
        """The part of `Accounts` that an element's row needs."""
        amounts.add_converted(amounts.amounts_of(record, amounts.HOLDERS[kind], self._exchange, ""), self._exchange)
        budgets.mark_replaced(record)

    def _add_rows(
        self, name: str, elements: Sequence[Record], keys: list[str], context: Document, made: dict[str, list[Document]]
    ) -> None:
        """Add the rows of some sibling elements, and of those within them.

        An activity has dozens of these, so an element becomes its own row rather than being copied.
        """
        children = self._children[name]
        for element, key in zip(elements, keys, strict=True):
            for child_name, members in element.get(GROUPS, {}).items():
                child = children.get(child_name)
                if child and child.parent:
                    title = f"{child.parent.element}_title_narrative"
                    inherited = context | {"parent_id": key, title: element.get(title)}
                    self._add_rows(child.name, members, [f"{key}-{n}" for n in range(len(members))], inherited, made)
            element |= context
            element["id"] = key
        if name in self._wanted:
            self._complete(name, elements)
            made[name] += elements

    def _complete(self, name: str, rows: Sequence[Document]) -> None:
        for code, column, (vocabulary, lists) in self._named_codes[name]:
            for row in rows:
                if code in row:
                    names = self._codelists.get(lists.get(row.get(vocabulary, ""), ""), {})
                    row[column] = names.get(row[code])
        if name in _COMPLETIONS:
            for row in rows:
                _COMPLETIONS[name](row)

    def _flows(self, key: str, activity: Record, accounts: Accounts, context: Document) -> Iterator[Document]:
        shared = context | _FLOW_FLAGS | {"doubtful": doubt_about(activity) is not None}
        # An organisation is called what this activity calls it. A code that has no name stands for itself.
        own_names: dict[str, dict[str, str]] = defaultdict(dict)
        for line in stand_in_names(activity):
            parts = line.split("\t")
            own_names[parts[0]][parts[1]] = parts[-1]
        named = [*self._flow_names, *((role, name_column(role), own_names[role]) for role in FLOW_ORGANISATIONS)]
        for split in accounts.flows(key, shared):
            row = split | {"sector_group": sector_group(split["sector"])}
            for code, column, names in named:
                value = row.get(code)
                row[column] = names.get(value, value) if value else None
            yield row

    @cached_property
    def _flow_names(self) -> list[tuple[str, str, dict[str, str]]]:
        """Each code's column, its name's column, and the names that totals give."""
        return [(code, name_column(code), dict(code_names.names_of(code))) for code in FLOW_CODES]


def _codes_to_name(table: Table) -> list[tuple[str, str, NamedCode]]:
    """The table's coded columns that a record has no name for, each with its name's column and its lists."""
    labelled = {value.field for node, _ in TREES[table.kind].walk() for value in node.values if value.label}
    coded = (column.name for column in table.columns if column.name in NAMED_CODES and column.name not in labelled)
    return [(code, name_column(code), NAMED_CODES[code]) for code in coded]


def _add_degrees(location: Document) -> None:
    point = read_point(location.get("location_point_pos", ""))
    if point:
        location["latitude"], location["longitude"] = point


def _add_only_measures(period: Document) -> None:
    """One of several targets or actual values is a part, such as that for women, and would mislead."""
    for measure in layout.MEASURES:
        name = f"{layout.INDICATOR_PERIOD}_{measure}"
        measured = group(period, name)
        if len(measured) == 1:
            period[f"{name}_value"] = measured[0].get(f"{name}_value")


_COMPLETIONS = {"locations": _add_degrees, "indicator_periods": _add_only_measures}


def _context(entry: Entry, record: Record) -> Document:
    if entry.kind == "activity":
        derived.add_activity_fields(record)
    return {
        layout.record_key(entry.kind): entry.key,
        IDENTIFIER_FIELDS[entry.kind]: entry.identifier,
        "title": record.get("title_narrative_display") or record.get("name_narrative"),
        "reporting_org_ref": record.get("reporting_org_ref"),
        "reporting_org_name": record.get("reporting_org_narrative"),
        "secondary": entry.is_secondary,
        "excluded": entry.excluded,
        "duplicate": entry.duplicate,
    }
