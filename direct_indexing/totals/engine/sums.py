"""What the engine answers: a total by groups, by several dimensions at once, or by activity."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from math import fsum
from typing import TYPE_CHECKING, Any, NamedTuple

from direct_indexing.ledger.consistent_reads import current_state
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.totals.engine import links, tables
from direct_indexing.totals.engine.grouping import Cells
from direct_indexing.totals.engine.selection import NET, Selection
from direct_indexing.totals.engine.summary import Breakdown, Summary, largest, summarise, tidy
from direct_indexing.totals.question import Question
from iaticloud.remembering import remembered_for_one_state
from legacy_currency_convert.converting.rates import rates_version
from legacy_currency_convert.prices import deflator

if TYPE_CHECKING:
    import pyarrow as pa

PAGES_KEPT = 64
MEGABYTES_KEPT = 96  # of grouped totals, and as many of breakdowns
_CODES_IN_A_MEGABYTE = 7000
QUESTIONS_ASKED_AGAIN = 4
Columns = list[list[Any]]  # a column of codes for each dimension, and a last one of sums

_recent: deque[Question] = deque(maxlen=QUESTIONS_ASKED_AGAIN)


class Groups(NamedTuple):
    columns: Columns
    # How many groups are past the question's limit, and their sum.
    rest_count: int = 0
    rest_value: float = 0.0


def by_group(question: Question) -> tuple[Summary, Groups]:
    """The total, and its part in each of the question's groups, in the order that it asks for."""
    whole, table = _by_group(data_version(), replace(question, limit=None))
    if question not in list(_recent):
        _recent.append(question)
    if table is None:
        return whole, Groups([[whole.total] if whole.has_rows else []])
    shown = table.slice(0, question.limit)
    rest = table["value"][len(shown) :].to_pylist()
    return whole, Groups(_as_lists(shown), len(rest), tidy(fsum(rest)))


def _table_megabytes(answer: tuple[Summary, "pa.Table | None"]) -> int:
    _, table = answer
    return 1 if table is None else 1 + table.nbytes // 1_000_000


@remembered_for_one_state(latest=MEGABYTES_KEPT, weight=_table_megabytes)
def _by_group(state: Hashable, question: Question) -> tuple[Summary, "pa.Table | None"]:
    """Many visitors and portals ask the same, so the latest answers are kept."""
    selection = Selection(question)
    cells = Cells(selection, [question.group_by])
    table = cells.grouped(question.group_by, question.sort) if question.group_by else None
    return summarise(selection, cells.kinds()), table


def by_each(question: Question, dimensions: Sequence[str]) -> tuple[Summary, dict[str, Breakdown]]:
    """The total, and its breakdown by each dimension."""
    whole, breakdowns = _by_each(data_version(), question.ungrouped(), tuple(dimensions))
    return whole, {name: breakdown.copy() for name, breakdown in breakdowns.items()}


def _breakdown_megabytes(answer: tuple[Summary, dict[str, Breakdown]]) -> int:
    _, breakdowns = answer
    return 1 + sum(map(len, breakdowns.values())) // _CODES_IN_A_MEGABYTE


@remembered_for_one_state(latest=MEGABYTES_KEPT, weight=_breakdown_megabytes)
def _by_each(state: Hashable, question: Question, dimensions: tuple[str, ...]) -> tuple[Summary, dict[str, Breakdown]]:
    selection = Selection(question, dimensions)
    cells = Cells(selection, [[name] for name in dimensions])
    breakdowns = {name: dict(zip(*_as_lists(cells.grouped([name])), strict=True)) for name in dimensions}
    return summarise(selection, cells.kinds()), breakdowns


def of_one_activity(
    question: Question, key: str, dimensions: Sequence[str]
) -> tuple[Summary, dict[str, dict[str, Breakdown]]]:
    """One activity's total and, for each type of transaction, its breakdown by each dimension."""
    selection = Selection(question, dimensions)
    selection.keep_only([key])
    cells = Cells(selection, [["type", name] for name in dimensions])
    by_type: dict[str, dict[str, Breakdown]] = defaultdict(lambda: defaultdict(dict))
    for name in dimensions:
        for type_code, code, value in zip(*_as_lists(cells.grouped(["type", name])), strict=True):
            by_type[type_code][name][code] = value
    return summarise(selection, cells.kinds()), dict(by_type)


def largest_activities(question: Question, start: int, size: int) -> Breakdown:
    """A page of the activities' parts of the total, by key, the largest first."""
    return dict(_largest_activities(data_version(), question.ungrouped(), start, size))


@remembered_for_one_state(latest=PAGES_KEPT)
def _largest_activities(state: Hashable, question: Question, start: int, size: int) -> Breakdown:
    selection = Selection(question)
    return largest(selection, NET, selection.in_total, size, start)


def of_activities(question: Question, keys: Iterable[str]) -> Breakdown:
    """Each activity's part of the total, if it has one."""
    wanted = list(keys)
    selection = Selection(question)
    selection.keep_only(wanted)
    return largest(selection, NET, selection.in_total, len(wanted))


def prepare() -> None:
    """Work out what most totals share in the published state, so that the first to be asked for need not wait."""
    _by_group(data_version(), Question())
    links.first_funders(tables.current())


def ask_recent_again() -> None:
    """Add the latest questions up in the published state, since whoever asked them is likely to ask again."""
    questions = list(_recent)
    # One that fails now is forgotten.
    _recent.clear()
    for question in questions:
        by_group(question)


def data_version() -> Hashable:
    """Stands for all that an answer depends on, but its question."""
    return tables.current(), current_state().version, directory.current().version, rates_version(), deflator.current()


def _as_lists(table: "pa.Table") -> Columns:
    *columns, amounts = (column.to_pylist() for column in table.columns)
    named = ([UNSPECIFIED if code is None else code for code in column] for column in columns)
    return [*named, list(map(tidy, amounts))]
