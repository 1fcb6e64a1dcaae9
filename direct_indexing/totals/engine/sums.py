"""What the engine answers: a total by groups, by several dimensions at once, or by activity."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.engine import conditions
from direct_indexing.totals.engine.selection import AS_PAID, NET, Selection
from direct_indexing.totals.engine.summary import Breakdown, Summary, largest, summarise, summary_of, tidy
from direct_indexing.totals.engine.tables import given_table
from direct_indexing.totals.question import Question

Groups = list[list[Any]]  # a column of codes for each dimension, and a last one of sums


def by_group(question: Question) -> tuple[Summary, Groups]:
    """The total, and its part in each of the question's groups, in the order of their codes."""
    whole = summary_of(question)
    if question.group_by:
        return whole, _grouped(Selection(question), question.group_by)
    return whole, [[whole.total] if whole.has_rows else []]


def by_each(question: Question, dimensions: Sequence[str]) -> tuple[Summary, dict[str, Breakdown]]:
    """The total, and its breakdown by each dimension."""
    selection = Selection(question, dimensions)
    return summary_of(question), {name: dict(zip(*_grouped(selection, [name]), strict=True)) for name in dimensions}


def of_one_activity(
    question: Question, key: str, dimensions: Sequence[str]
) -> tuple[Summary, dict[str, dict[str, Breakdown]]]:
    """One activity's total and, for each type of transaction, its breakdown by each dimension."""
    selection = Selection(question, dimensions)
    selection.keep_only([key])
    by_type: dict[str, dict[str, Breakdown]] = defaultdict(lambda: defaultdict(dict))
    for name in dimensions:
        for type_code, code, value in zip(*_grouped(selection, ["type", name]), strict=True):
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


def shows_transfers(dimensions: Iterable[str]) -> bool:
    """Whether rows by these dimensions say what was paid, so that what is passed on needs a row of its own."""
    return any(DIMENSIONS[name].shows_transfers for name in dimensions)


def _grouped(selection: Selection, dimensions: Sequence[str]) -> Groups:
    """Rows are added up under the keys that they hold, and only then, when they are few, under identities."""
    value = AS_PAID if shows_transfers(dimensions) else NET
    held = ", ".join(f"{conditions.column(name)} AS code{place}" for place, name in enumerate(dimensions))
    source = f"(SELECT {held}, fsum({value}) AS amount FROM selected WHERE {selection.in_total} GROUP BY ALL)"
    codes, given = [], {}
    for place, name in enumerate(dimensions):
        code = f"code{place}"
        if DIMENSIONS[name].is_organisation:
            given["identities"] = given_table(directory.current().joined.items(), key="string", identity="string")
            source += f" LEFT JOIN identities AS of{place} ON of{place}.key = {code}"
            code = f"coalesce(of{place}.identity, {code})"
        elif name in conditions.NEVER_NULL:
            code = f"nullif({code}, '{UNSPECIFIED}')"
        codes.append(code)
    sql = f"SELECT {', '.join(codes)}, fsum(amount) FROM {source} GROUP BY ALL ORDER BY ALL NULLS LAST"
    *columns, amounts = (column.to_pylist() for column in selection.table(sql, **given).columns)
    named = ([UNSPECIFIED if code is None else code for code in column] for column in columns)
    return [*named, list(map(tidy, amounts))]
