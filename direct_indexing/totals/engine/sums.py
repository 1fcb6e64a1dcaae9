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
MEGABYTES_KEPT = 128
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
    groupings = (question.group_by,) if question.group_by else ()
    whole, found = _added_up(data_version(), replace(question, limit=None), groupings)
    if question not in list(_recent):
        _recent.append(question)
    if not found:
        return whole, Groups([[whole.total] if whole.has_rows else []])
    shown = found[0].slice(0, question.limit)
    rest = found[0]["value"][len(shown) :].to_pylist()
    return whole, Groups(_as_lists(shown), len(rest), tidy(fsum(rest)))


def by_each(question: Question, dimensions: Sequence[str]) -> tuple[Summary, dict[str, Breakdown]]:
    """The total, and its breakdown by each dimension."""
    whole, found = _added_up(data_version(), question.ungrouped(), tuple((name,) for name in dimensions))
    breakdowns = (dict(zip(*_as_lists(table), strict=True)) for table in found)
    return whole, dict(zip(dimensions, breakdowns, strict=True))


def _megabytes(answer: tuple[Summary, list["pa.Table"]]) -> int:
    return 1 + sum(table.nbytes for table in answer[1]) // 1_000_000


@remembered_for_one_state(latest=MEGABYTES_KEPT, weight=_megabytes)
def _added_up(
    state: Hashable, question: Question, groupings: tuple[tuple[str, ...], ...]
) -> tuple[Summary, list["pa.Table"]]:
    """Many visitors and portals ask the same, so the latest answers are kept."""
    selection = Selection(question, (name for each in groupings for name in each))
    cells = Cells(selection, groupings)
    return summarise(selection, cells.kinds()), [cells.grouped(each, question.sort) for each in groupings]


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
    _added_up(data_version(), Question(), ())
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
