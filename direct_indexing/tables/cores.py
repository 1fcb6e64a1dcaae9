"""A table as the API sees it: a search of the activities or organisations, each of which is shown as its rows."""

from copy import copy
from dataclasses import replace
from functools import cache, lru_cache

from django.conf import settings

from direct_indexing.ledger import index_state
from direct_indexing.tables.layout import FLOWS, Table, tables
from direct_indexing.tables.rows import RowMaker
from iaticloud import registry
from solr.fields import Core, Document

# One activity can have many thousands of rows.
ACTIVITIES_AT_ONCE = 100


class _TableRows(Core):
    documents_at_once = ACTIVITIES_AT_ONCE

    def __init__(self, table: Table) -> None:
        columns = [replace(column, computed_from=("id",)) for column in table.columns]
        super().__init__(table.name, columns, description=table.description)

    def complete(self, documents: list[Document], wanted: frozenset[str]) -> None:
        made = _row_maker(self.name, index_state.current().version).rows([each["id"] for each in documents])
        rows = (row for _, of_entry in made for row in of_entry)
        documents[:] = [{name: row[name] for name in wanted if row.get(name) is not None} for row in rows]


def every_table() -> dict[str, Table]:
    """The tables by name, with this installation's currencies."""
    return tables(tuple(settings.IATI_CURRENCIES))


@cache
def table_cores() -> dict[str, Core]:
    """For each table, the core that a request for it searches."""
    return {name: _shown_as(table) for name, table in every_table().items()}


def _shown_as(table: Table) -> Core:
    searched = copy(registry.cores()[table.kind])
    searched.shown_as = _TableRows(table)
    searched.documents_at_once = ACTIVITIES_AT_ONCE
    if table.name == FLOWS:
        # As in the flow core, so that a plain sum is the total.
        searched.hidden_flags = registry.cores()["flow"].hidden_flags
    return searched


@lru_cache(maxsize=8)
def _row_maker(name: str, version: str) -> RowMaker:
    """Kept until the index changes, since it holds the code names and the rates."""
    return RowMaker([every_table()[name]])
