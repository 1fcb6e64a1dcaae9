"""A total without its groups: the sum, which parts of it are estimated or doubtful, and what it leaves out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import fsum
from typing import Any

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.money.splitting import BUDGET, PLANNED
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals.dimensions import TIME
from direct_indexing.totals.engine import clauses, conditions
from direct_indexing.totals.engine.grouping import Kind
from direct_indexing.totals.engine.selection import NET, Selection
from direct_indexing.totals.engine.tables import literals

Breakdown = dict[Any, float]  # by code

DOUBTFUL_NAMED = 3
EXCLUDED_NAMED = 20
COUNTED = "counted"
_FLAGS = ("estimated", "repaired", "doubtful")
_KNOWN_TYPES = (BUDGET, PLANNED, *CLOSED_LISTS["TransactionType"])
# For each thing that a row may lack, the filters that it then fails.
_GAPS = {"country": ("country",), "sector": ("sector", "sector_group"), "date": TIME, "type": ("type",)}
_UNCOUNTED = ("duplicate", "secondary", "excluded")


@dataclass
class Summary:
    total: float
    has_rows: bool
    passed_on: float  # taken out, because its receivers report it too
    between_publishers: float  # the part of that which is not a publisher's transfer to itself
    untraced: float  # paid to other publishers without a link, and still in the total
    flagged: dict[str, float]  # the parts of the total that are estimated, repaired and doubtful
    lacking: dict[str, float]  # left out by a filter, for want of a country, sector, date or type
    uncounted: dict[str, float]  # left out as duplicate, secondary or excluded
    doubtful_activities: Breakdown = field(default_factory=dict)  # the largest, by key
    excluded_activities: Breakdown = field(default_factory=dict)
    # How many values have no rate, and their sum, by currency as published.
    unconverted: dict[str, tuple[int, float]] = field(default_factory=dict)
    without_amount: int = 0  # how many values could not be read

    @property
    def unconverted_count(self) -> int:
        """How many values have no rate, in all currencies."""
        return sum(count for count, _ in self.unconverted.values())


def tidy(value: float) -> float:
    """The value without the noise in a sum's last digits."""
    return float(f"{value:.14g}") + 0.0


def summarise(selection: Selection, kinds: Iterable[Kind]) -> Summary:
    """The summary of a selection, from its sums by kind, and a narrow pass over its rows for each list and each gap."""
    flags = conditions.uncounted_flags(selection.question)
    found = _sums(kinds, flags)
    summary = Summary(
        total=found.get(COUNTED, 0.0),
        has_rows=COUNTED in found,
        passed_on=found.get("passed_on", 0.0),
        between_publishers=found.get("between_publishers", 0.0),
        untraced=found.get("untraced", 0.0),
        flagged={flag: found.get(flag, 0.0) for flag in _FLAGS},
        lacking={gap: _lacking(selection, gap) for gap in _GAPS},
        uncounted={flag: found.get(flag, 0.0) for flag in _UNCOUNTED},
    )
    if "doubtful" in found:
        summary.doubtful_activities = largest(selection, NET, f"doubtful AND {selection.in_total}", DOUBTFUL_NAMED)
    if "excluded" in found:
        only_excluded = f"excluded AND {conditions.without(flags[:-1])} AND {selection.matching()}"
        summary.excluded_activities = largest(selection, "reported", only_excluded, EXCLUDED_NAMED)
    if "without_value" in found:
        summary.unconverted, summary.without_amount = _without_value(selection)
    return summary


def _sums(kinds: Iterable[Kind], uncounted: tuple[str, ...]) -> dict[str, float]:
    """Each of the summary's sums that has rows, by name."""
    parts = defaultdict(list)
    for kind in kinds:
        if reasons := [flag for flag in uncounted if flag in kind.marks]:
            parts[reasons[0]].append(kind.net + kind.passed)
            continue
        parts["passed_on"].append(kind.passed)
        parts["between_publishers"].append(kind.between_publishers)
        # A flag that the question includes leaves nothing out.
        for name in {COUNTED, *kind.marks}.difference(_UNCOUNTED):
            parts[name].append(kind.net)
    return {name: tidy(fsum(amounts)) for name, amounts in parts.items()}


def largest(selection: Selection, value: str, condition: str, size: int, start: int = 0) -> Breakdown:
    """The activities with the largest sums of `value` over the rows that meet the condition, by key."""
    rows = selection.rows(
        f"""SELECT activity_id, fsum({value}) AS amount FROM selected WHERE {condition} AND reported IS NOT NULL
        GROUP BY ALL ORDER BY round(amount, 4) DESC, activity_id LIMIT {size} OFFSET {start}"""
    )
    return {key: tidy(amount) for key, amount in rows}


def _lacking(selection: Selection, gap: str) -> float:
    """The money that the question's filters drop only because it has this gap."""
    names = _GAPS[gap]
    values = {value for name in names for value in selection.question.filters.get(name, ())}
    # A transaction without a type is still no plan.
    if not values - {BUDGET, PLANNED} or UNSPECIFIED in values:
        return 0.0
    condition = conditions.all_of([_having_gap(gap), selection.counted, selection.matching(but=names)])
    [(amount,)] = selection.rows(f"SELECT fsum(reported) FROM selected WHERE {condition}")
    return tidy(amount or 0.0)


def _having_gap(gap: str) -> str:
    if gap == "date":
        return "year IS NULL"
    if gap != "type":
        return f"{gap} = '{UNSPECIFIED}'"
    # The unknown types are listed, since the files' statistics can then rule out most rows unread.
    unknown = [code for code in clauses.held_values("type") if code not in _KNOWN_TYPES]
    return f"(type IS NULL OR type IN ({literals(unknown)}))" if unknown else "type IS NULL"


def _without_value(selection: Selection) -> tuple[dict[str, tuple[int, float]], int]:
    """The values that have no rate, by currency, and the number that have no amount."""
    rows = selection.rows(
        f"""SELECT coalesce(currency, '{UNSPECIFIED}'), value IS NULL,
            count(DISTINCT (activity_number, position)), fsum(value)
        FROM selected WHERE reported IS NULL AND {selection.matching()} AND {selection.counted}
        GROUP BY ALL ORDER BY ALL"""
    )
    unconverted = {currency: (count, amount) for currency, is_unread, count, amount in rows if not is_unread}
    return unconverted, sum(count for _, is_unread, count, _ in rows if is_unread)
