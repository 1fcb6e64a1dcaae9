"""What the engine answers: a total by groups, by several dimensions at once, or by activity."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from typing import TYPE_CHECKING, Any, NamedTuple

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals.engine import grouping
from direct_indexing.totals.engine.selection import NET, Selection
from direct_indexing.totals.engine.summary import Breakdown, Summary, largest, summarise, summary_of, tidy
from direct_indexing.totals.question import Question

if TYPE_CHECKING:
    import pyarrow as pa

Columns = list[list[Any]]  # a column of codes for each dimension, and a last one of sums


class Groups(NamedTuple):
    columns: Columns
    # How many groups are past the question's limit, and their sum.
    rest_count: int = 0
    rest_value: float = 0.0


def by_group(question: Question) -> tuple[Summary, Groups]:
    """The total, and its part in each of the question's groups, in the order that it asks for."""
    whole = summary_of(question)
    if not question.group_by:
        return whole, Groups([[whole.total] if whole.has_rows else []])
    table = grouping.grouped(Selection(question), question.group_by, question.sort)
    shown = table.slice(0, question.limit)
    rest = table["value"][len(shown) :].to_pylist()
    return whole, Groups(_as_lists(shown), len(rest), tidy(fsum(rest)))


def by_each(question: Question, dimensions: Sequence[str]) -> tuple[Summary, dict[str, Breakdown]]:
    """The total, and its breakdown by each dimension."""
    selection = Selection(question, dimensions)
    return summary_of(question), {name: dict(zip(*_columns(selection, [name]), strict=True)) for name in dimensions}


def of_one_activity(
    question: Question, key: str, dimensions: Sequence[str]
) -> tuple[Summary, dict[str, dict[str, Breakdown]]]:
    """One activity's total and, for each type of transaction, its breakdown by each dimension."""
    selection = Selection(question, dimensions)
    selection.keep_only([key])
    by_type: dict[str, dict[str, Breakdown]] = defaultdict(lambda: defaultdict(dict))
    for name in dimensions:
        for type_code, code, value in zip(*_columns(selection, ["type", name]), strict=True):
            by_type[type_code][name][code] = value
    return summarise(selection), dict(by_type)


def largest_activities(question: Question, start: int, size: int) -> Breakdown:
    """A page of the activities' parts of the total, by key, the largest first."""
    selection = Selection(question)
    return largest(selection, NET, selection.in_total, size, start)


def of_activities(question: Question, keys: Iterable[str]) -> Breakdown:
    """Each activity's part of the total, if it has one."""
    wanted = list(keys)
    selection = Selection(question)
    selection.keep_only(wanted)
    return largest(selection, NET, selection.in_total, len(wanted))


def _columns(selection: Selection, dimensions: Sequence[str]) -> Columns:
    return _as_lists(grouping.grouped(selection, dimensions))


def _as_lists(table: "pa.Table") -> Columns:
    *columns, amounts = (column.to_pylist() for column in table.columns)
    named = ([UNSPECIFIED if code is None else code for code in column] for column in columns)
    return [*named, list(map(tidy, amounts))]
