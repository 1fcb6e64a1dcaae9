"""A question as a filter on the activity core, for searches of the activities that have a part in its total.

Where the flow core holds all that the question asks about, the filter is a join to it. Otherwise it lists their keys.
"""

from collections.abc import Hashable, Iterable
from itertools import chain

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.standard.dac import FINANCE_GROUPS
from direct_indexing.totals import markers, periods
from direct_indexing.totals.dimensions import is_sector_group, sector_prefix
from direct_indexing.totals.engine import conditions, sums
from direct_indexing.totals.engine.selection import Selection
from direct_indexing.totals.question import Question
from iaticloud.remembering import remembered
from iaticloud.search import get_solr
from solr.client import quoted
from solr.joins import join

_OF_FLOW_CORE = frozenset(
    """
    type year fiscal_year country sector humanitarian aid_type finance_type finance_group
    reporting_org reporting_org_type provider_org receiver_org
    """.split()
)
_OF_ACTIVITY_CORE = {"status": "activity_status_code", "marker": "policy_marker_combined"}
_FIELDS = _OF_ACTIVITY_CORE | {"fiscal_year": "quarter", "finance_group": "finance_type"}


def having_rows(question: Question) -> str:
    """A clause for the activities that have rows which pass the filters, counted or not. Apply `q` beside it."""
    if _can_be_joined(question):
        return _joined(question, [])
    return _listed(question.gross(), only_counted=False, version=sums.data_version())


def with_money(question: Question) -> str:
    """A clause for the activities that have a part in the total. Apply `q` beside it."""
    if _can_be_joined(question) and question.currency == "USD":
        counted = " ".join(("*:*", *(f"-{flag}:true" for flag in conditions.uncounted_flags(question))))
        return _joined(question, [counted, "value_usd:[* TO *]"])
    return _listed(question.gross(), only_counted=True, version=sums.data_version())


def _can_be_joined(question: Question) -> bool:
    return question.filters.keys() <= _OF_FLOW_CORE | _OF_ACTIVITY_CORE.keys()


# Few are kept, since one can list most of the index.
@remembered(latest=8)
def _listed(question: Question, only_counted: bool, version: Hashable) -> str:
    selection = Selection(question)
    condition = selection.in_total if only_counted else selection.matching()
    keys = selection.table(f"SELECT DISTINCT activity_id FROM selected WHERE {condition} ORDER BY ALL")
    return "_query_:" + quoted("{!terms f=id}" + ",".join(keys.column(0).to_pylist()))


def _joined(question: Question, further: list[str]) -> str:
    clauses = {
        name: " OR ".join(_clause(name, value, question.year_start) for value in values)
        for name, values in question.filters.items()
    }
    on_activities = [clauses.pop(name) for name in _OF_ACTIVITY_CORE if name in clauses]
    having = join(get_solr(), "flow", "activity_id", "id", _all_of([*clauses.values(), *further]))
    return f"({_all_of([having, *on_activities])})"


def _all_of(clauses: Iterable[str]) -> str:
    return " ".join(f"+({each})" for each in clauses)


def _clause(dimension: str, value: str, year_start: int) -> str:
    field = _FIELDS.get(dimension, dimension)
    if value == UNSPECIFIED and dimension not in conditions.NEVER_NULL:
        return f"(*:* -{field}:*)"
    if dimension == "year":
        first, _, last = value.partition("-")
        return f"year:[{first} TO {last or first}]"
    if dimension == "fiscal_year":
        return f"quarter:[{' TO '.join(map(quoted, periods.quarters_of(value, year_start)))}]"
    if dimension == "sector" and is_sector_group(value):
        return f"sector:{sector_prefix(value)}*"
    if dimension == "marker":
        return _any_of(field, (mark.replace(":", "__") for mark in markers.selected_by(value)))
    if dimension == "finance_group":
        return _in_finance_group(field, value)
    return _any_of(field, conditions.held_forms(dimension, value))


def _in_finance_group(field: str, group: str) -> str:
    if group in FINANCE_GROUPS:
        return _any_of(field, FINANCE_GROUPS[group])
    return f"({field}:* -{_any_of(field, chain.from_iterable(FINANCE_GROUPS.values()))})"


def _any_of(field: str, values: Iterable[str]) -> str:
    return f"{field}:({' OR '.join(map(quoted, values))})"
