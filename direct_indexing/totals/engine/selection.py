"""The flow rows that a question selects, and what comes off each because another selected activity reports it too."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from direct_indexing.documents.flow_tables import TRACED_TYPES
from direct_indexing.ledger.consistent_reads import current_state
from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.search import asking
from direct_indexing.search.solr_query import OPERATOR, activity_query
from direct_indexing.totals.dimensions import TIME
from direct_indexing.totals.engine import conditions, links, tables, valuing
from direct_indexing.totals.engine.tables import given_table, literals
from direct_indexing.totals.question import Question
from iaticloud.remembering import remembered

if TYPE_CHECKING:
    import pyarrow as pa

# What a row adds to a total.
NET = "reported * (1 - passed_share)"
# A receiver is in the selection whatever its years. Its types have been heeded in working out what it spent.
_SET_ASIDE = (*TIME, "type")

_IN_OTHER_SECTORS = f"""
    SELECT split.* REPLACE (
        coalesce(code, '{UNSPECIFIED}') AS sector,
        value * coalesce(share, 1) AS value,
        reported * coalesce(share, 1) AS reported
    )
    FROM ({{rows}}) AS split LEFT JOIN (FROM sector_sets WHERE vocabulary = {{vocabulary}}) USING (sector_set)
"""
_WITH_FIRST_FUNDERS = """
    SELECT * REPLACE (coalesce(first_funder, funder) AS funder) FROM ({rows}) LEFT JOIN funders USING (activity_number)
"""
_DEDUCTIONS = """
    SELECT payment, bool_and(receiver IS NULL) AS untraced,
        round(fsum(share) FILTER (is_selected), 15) AS passed,
        round(fsum(share) FILTER (is_selected AND is_internal), 15) AS internal
    FROM (SELECT *, {is_selected} AS is_selected FROM shares) GROUP BY payment
"""
_NET = """
    SELECT *, coalesce(passed, 0) AS passed_share, coalesce(internal, 0) AS internal_share
    FROM ({rows}) LEFT JOIN deductions USING (payment)
"""
_GROSS = "SELECT *, 0 AS passed_share, 0 AS internal_share, false AS untraced FROM ({rows})"


class Selection:
    """A question's rows, as the table `selected`. It has those that match `q`, and the filters are conditions on it.

    `dimensions` are those that will be grouped by, besides the question's own.
    """

    def __init__(self, question: Question, dimensions: Iterable[str] = ()) -> None:
        self.question = question
        self.filters = {name: conditions.passing(question, name) for name in question.filters}
        self.counted = conditions.without(conditions.uncounted_flags(question))
        self._tables = tables.current()
        self._given: dict[str, pa.Table] = {}
        rows = self._matching_rows({*dimensions, *question.group_by, *question.filters})
        if question.net and TRACED_TYPES.keys() & question.filters.get("type", TRACED_TYPES):
            self._given["deductions"] = self._deductions(rows)
            self._rows = _NET.format(rows=rows)
        else:
            self._rows = _GROSS.format(rows=rows)

    def matching(self, but: Collection[str] = ()) -> str:
        """A condition for the rows that pass the filters, counted or not. The filters in `but` are set aside."""
        return conditions.all_of([condition for name, condition in self.filters.items() if name not in but])

    @property
    def in_total(self) -> str:
        """A condition for exactly the rows that make up the total."""
        return conditions.all_of([self.matching(), self.counted, "reported IS NOT NULL"])

    def keep_only(self, keys: Collection[str]) -> None:
        """Read no rows but those of these activities from now on. What comes off them stays as it is."""
        self._tables = self._tables.of_activities(keys)
        self._given["wanted"] = given_table([(key,) for key in keys], key="string")
        self._rows = f"FROM ({self._rows}) WHERE activity_id IN (FROM wanted)"

    def rows(self, sql: str, **given: "pa.Table") -> list[tuple[Any, ...]]:
        """The rows that a query on `selected` and the given tables finds."""
        return self._tables.rows(self._on_selected(sql), self._given | given)

    def table(self, sql: str, **given: "pa.Table") -> "pa.Table":
        """Like `rows`, as columns."""
        return self._tables.table(self._on_selected(sql), self._given | given)

    def _on_selected(self, sql: str) -> str:
        return f"WITH selected AS NOT MATERIALIZED ({self._rows}) {sql}"

    def _matching_rows(self, dimensions: set[str]) -> str:
        question = self.question
        rows, given = valuing.valued_rows(question, self._tables)
        self._given |= given
        if question.q:
            self._given["matches"] = matches(activity_query(question.q), current_state().version, self._tables)
            rows += " WHERE activity_number IN (FROM matches)"
        if question.sector_vocabulary != DAC and "sector" in dimensions:
            rows = _IN_OTHER_SECTORS.format(rows=rows, vocabulary=literals([question.sector_vocabulary]))
        if "funder" in dimensions:
            self._given["funders"] = links.first_funders(self._tables)
            rows = _WITH_FIRST_FUNDERS.format(rows=rows)
        return rows

    def _deductions(self, rows: str) -> "pa.Table":
        is_selected = "true"
        if self.question.q or self.filters.keys() - set(_SET_ASIDE):
            condition = f"{self.matching(but=TIME)} AND activity_number IN (SELECT receiver FROM shares)"
            is_selected = f"receiver IN (SELECT activity_number FROM ({rows}) WHERE {condition})"
        shares = links.shares_passed_on(self._tables, self.question)
        return self._tables.table(_DEDUCTIONS.format(is_selected=is_selected), self._given | {"shares": shares})


@remembered(latest=16)
def matches(query: str, version: str, published: tables.Tables) -> "pa.Table":
    """The numbers of the activities that a search finds."""
    found = asking.value_counts("activity", "id", [f"{{!lucene q.op={OPERATOR}}}{query}"], sort="index")
    keys = given_table([(key,) for key in found], key="string")
    return published.table("SELECT activity_number FROM activities WHERE activity_id IN (FROM found)", {"found": keys})
