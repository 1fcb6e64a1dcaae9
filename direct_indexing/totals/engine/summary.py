"""A total without its groups: the sum, which parts of it are estimated or doubtful, and what it leaves out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.money.splitting import BUDGET
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals.engine import conditions
from direct_indexing.totals.engine.selection import NET, Selection
from direct_indexing.totals.engine.tables import literals

Breakdown = dict[Any, float]  # by code

DOUBTFUL_NAMED = 3
EXCLUDED_NAMED = 20
COUNTED = "counted"
_FLAGS = ("estimated", "repaired", "doubtful")
# For each thing that a row may lack: the filters that it then fails, and a condition for such rows.
_GAPS = {
    "country": (("country",), f"country = '{UNSPECIFIED}'"),
    "sector": (("sector", "sector_group"), f"sector = '{UNSPECIFIED}'"),
    "date": (("year", "quarter"), "year IS NULL"),
    "type": (("type",), f"coalesce(type, '') NOT IN ({literals((BUDGET, *CLOSED_LISTS['TransactionType']))})"),
}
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
    doubtful_activities: Breakdown  # the largest, by key
    excluded_activities: Breakdown
    unconverted: dict[str, tuple[int, float]]  # how many values, and their sum, by currency as published
    without_amount: int  # how many values could not be read


def tidy(value: float) -> float:
    """The value without the noise in a sum's last digits."""
    return float(f"{value:.14g}") + 0.0


def summarise(selection: Selection) -> Summary:
    """The summary of a selection, from one pass over it, and another for each list that has something in it."""
    standings = dict(_standings(selection))
    in_total = standings[COUNTED]
    sums = {
        COUNTED: (NET, in_total),
        "passed_on": ("reported * passed_share", in_total),
        "between_publishers": ("reported * (passed_share - internal_share)", in_total),
        "untraced": ("reported", f"{in_total} AND untraced"),
        **{flag: (NET, f"{in_total} AND {flag}") for flag in _FLAGS},
        **{name: ("reported", condition) for name, condition in standings.items() if name != COUNTED},
        "without_value": ("1", f"{in_total} AND reported IS NULL"),
    }
    listed = ", ".join(f"fsum({value}) FILTER ({condition})" for value, condition in sums.values())
    wanted = selection.matching(but=[name for gap in _GAPS if gap in standings for name in _GAPS[gap][0]])
    (row,) = selection.rows(f"SELECT {listed} FROM selected WHERE {wanted}")
    found = {name: tidy(value) for name, value in zip(sums, row, strict=True) if value is not None}
    summary = Summary(
        total=found.get(COUNTED, 0.0),
        has_rows=COUNTED in found or "without_value" in found,
        passed_on=found.get("passed_on", 0.0),
        between_publishers=found.get("between_publishers", 0.0),
        untraced=found.get("untraced", 0.0),
        flagged={flag: found.get(flag, 0.0) for flag in _FLAGS},
        lacking={gap: found.get(gap, 0.0) for gap in _GAPS},
        uncounted={flag: found.get(flag, 0.0) for flag in _UNCOUNTED},
        doubtful_activities={},
        excluded_activities={},
        unconverted={},
        without_amount=0,
    )
    if "doubtful" in found:
        summary.doubtful_activities = largest(selection, NET, f"{in_total} AND doubtful", DOUBTFUL_NAMED)
    if "excluded" in found:
        summary.excluded_activities = largest(selection, "reported", standings["excluded"], EXCLUDED_NAMED)
    if "without_value" in found:
        summary.unconverted, summary.without_amount = _without_value(selection, in_total)
    return summary


def largest(selection: Selection, value: str, condition: str, size: int, start: int = 0) -> Breakdown:
    """The activities with the largest sums of `value` over the rows that meet the condition, by key."""
    rows = selection.rows(
        f"""SELECT activity_id, fsum({value}) AS amount FROM selected WHERE {condition} AND reported IS NOT NULL
        GROUP BY ALL ORDER BY round(amount, 4) DESC, activity_id LIMIT {size} OFFSET {start}"""
    )
    return {key: tidy(amount) for key, amount in rows}


def _standings(selection: Selection) -> Iterator[tuple[str, str]]:
    """A condition for the rows that count, and one for each reason for which this question leaves rows out."""
    question = selection.question
    yield COUNTED, f"{selection.matching()} AND {selection.counted}"
    flags = conditions.uncounted_flags(question)
    for place, flag in enumerate(flags):
        yield flag, f"{flag} AND {conditions.without(flags[:place])} AND {selection.matching()}"
    for gap, (names, lacking) in _GAPS.items():
        values = {value for name in names for value in question.filters.get(name, ())}
        # A transaction without a type is still no budget.
        if values - {BUDGET} and UNSPECIFIED not in values:
            yield gap, f"{lacking} AND {selection.counted} AND {selection.matching(but=names)}"


def _without_value(selection: Selection, in_total: str) -> tuple[dict[str, tuple[int, float]], int]:
    """The values that have no rate, by currency, and the number that have no amount."""
    rows = selection.rows(
        f"""SELECT coalesce(currency, '{UNSPECIFIED}'), value IS NULL, count(DISTINCT unconverted_id), fsum(value)
        FROM selected WHERE unconverted_id IS NOT NULL AND reported IS NULL AND {in_total} GROUP BY ALL ORDER BY ALL"""
    )
    unconverted = {currency: (count, amount) for currency, is_unread, count, amount in rows if not is_unread}
    return unconverted, sum(count for _, is_unread, count, _ in rows if is_unread)
