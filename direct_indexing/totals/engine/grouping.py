"""Adds up a selection by groups."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals.dimensions import DIMENSIONS, shows_transfers
from direct_indexing.totals.engine import conditions, links
from direct_indexing.totals.engine.selection import AS_PAID, NET, Selection

if TYPE_CHECKING:
    import pyarrow as pa


def grouped(selection: Selection, dimensions: Sequence[str], sort: str = "") -> "pa.Table":
    """A column of codes for each dimension, null where unspecified, and `value`. `sort` is as in a question.

    Rows are added up under the columns that they hold. Only then, when they are few, do they get their codes.
    """
    value = AS_PAID if shows_transfers(dimensions) else NET
    held = ", ".join(f"{conditions.source(name)} AS held_{name}" for name in dimensions)
    sums = f"(SELECT {held}, fsum({value}) AS amount FROM selected WHERE {selection.in_total} GROUP BY ALL)"
    codes = ", ".join(f'{_code(name, selection.question.year_start)} AS "{name}"' for name in dimensions)
    joins = " ".join(map(_join, dimensions))
    coded = f"SELECT {codes}, fsum(amount) AS value FROM {sums} {joins} GROUP BY ALL"
    given = links.identities() if any(DIMENSIONS[name].is_organisation for name in dimensions) else {}
    return selection.table(f"FROM ({coded}) ORDER BY {_order(dimensions, sort)}", **given)


def _join(dimension: str) -> str:
    if DIMENSIONS[dimension].is_organisation:
        return f"LEFT JOIN identities AS of_{dimension} ON of_{dimension}.key = held_{dimension}"
    if dimension == "activity":
        return "JOIN (SELECT activity_number, iati_identifier FROM activities) ON activity_number = held_activity"
    return ""


def _code(dimension: str, year_start: int) -> str:
    if DIMENSIONS[dimension].is_organisation:
        return f"coalesce(of_{dimension}.identity, held_{dimension})"
    if dimension == "activity":
        return "iati_identifier"
    code = conditions.code(dimension, f"held_{dimension}", year_start)
    if dimension in conditions.NEVER_NULL:
        return f"nullif({code}, '{UNSPECIFIED}')"
    return code


def _order(dimensions: Sequence[str], sort: str) -> str:
    """Ties go by their codes. Amounts are rounded, so that the noise in their last digits breaks no tie."""
    keys = [f'"{name}"' for name in dimensions]
    if name := sort.removeprefix("-"):
        key = "round(value, 4)" if name == "value" else f'"{name}"'
        keys.insert(0, f"{key} DESC" if sort.startswith("-") else key)
    return ", ".join(f"{key} NULLS LAST" for key in keys)
