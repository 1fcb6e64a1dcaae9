"""Adds up a selection in one pass, by any number of groupings, and by the marks that its summary needs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals.dimensions import DIMENSIONS, shows_transfers
from direct_indexing.totals.engine import conditions, links
from direct_indexing.totals.engine.selection import NET, Selection

if TYPE_CHECKING:
    import pyarrow as pa

MARKS = ("duplicate", "secondary", "excluded", "estimated", "repaired", "doubtful", "untraced", "without_value")
# Every cell is of one kind of row, and has one share passed on. That leaves a single sum to make for each row.
_OF_EVERY_CELL = ", ".join((*MARKS, "passed_share", "internal_share"))
# `rolled_up` has a bit for each column that a cell is not grouped by, and so tells which grouping the cell belongs to.
_CELLS = f"""
    SELECT {{rolled_up}} AS rolled_up, {{columns}} {_OF_EVERY_CELL}, fsum(reported) AS reported
    FROM (SELECT *, reported IS NULL AS without_value FROM selected WHERE {{matching}})
    GROUP BY {_OF_EVERY_CELL}, GROUPING SETS ({{sets}})
"""
_KINDS = f"""
    SELECT fsum({NET}), fsum(reported * passed_share), fsum(reported * (passed_share - internal_share)),
        {", ".join(MARKS)}
    FROM {{cells}} GROUP BY ALL
"""
_AS_PAID = "reported * (1 - internal_share)"


class Kind(NamedTuple):
    """The sums of the rows that have exactly these marks, whether or not they count."""

    marks: list[str]
    net: float
    passed: float
    between_publishers: float


class Cells:
    """A selection's sums under the columns that its rows hold. Only now that they are few do they get their codes."""

    def __init__(self, selection: Selection, groupings: Sequence[Sequence[str]]) -> None:
        self._selection = selection
        self._sets = sorted({_held_columns(each) for each in groupings})
        self._columns = sorted({column for each in self._sets for column in each})
        sql = _CELLS.format(
            rolled_up=f"grouping({', '.join(self._columns)})" if self._columns else 0,
            columns="".join(f"{column}, " for column in self._columns),
            matching=selection.matching(),
            sets=", ".join(f"({', '.join(each)})" for each in self._sets),
        )
        self._cells = selection.table(sql)

    def kinds(self) -> list[Kind]:
        """The sums for each combination of marks that some row has. The cells of any one grouping give them."""
        rows = self._selection.rows(_KINDS.format(cells=self._of(self._sets[0])), cells=self._cells)
        return [
            Kind([name for name, is_set in zip(MARKS, marks, strict=True) if is_set], net or 0, passed or 0, moved or 0)
            for net, passed, moved, *marks in rows
        ]

    def grouped(self, dimensions: Sequence[str], sort: str = "") -> "pa.Table":
        """A column of codes for each dimension, null where unspecified, and `value`. `sort` is as in a question."""
        value = _AS_PAID if shows_transfers(dimensions) else NET
        codes = ", ".join(f'{_code(name, self._selection.question.year_start)} AS "{name}"' for name in dimensions)
        coded = f"""
            SELECT {codes}, fsum({value}) AS value
            FROM {self._of(_held_columns(dimensions))} AS cell {" ".join(map(_join, dimensions))}
            WHERE {self._selection.counted} AND reported IS NOT NULL GROUP BY ALL
        """
        given = links.identities() if any(DIMENSIONS[name].is_organisation for name in dimensions) else {}
        return self._selection.table(f"FROM ({coded}) ORDER BY {_order(dimensions, sort)}", cells=self._cells, **given)

    def _of(self, columns: Sequence[str]) -> str:
        """A query for the cells that are grouped by these columns."""
        bits = "".join("0" if column in columns else "1" for column in self._columns)
        return f"(FROM cells WHERE rolled_up = {int(bits or '0', 2)})"


def _held_columns(dimensions: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(conditions.source, dimensions))))


def _join(dimension: str) -> str:
    if DIMENSIONS[dimension].is_organisation:
        return f"LEFT JOIN identities AS of_{dimension} ON of_{dimension}.key = cell.{dimension}"
    if dimension == "activity":
        return "JOIN (SELECT activity_number, iati_identifier FROM activities) USING (activity_number)"
    return ""


def _code(dimension: str, year_start: int) -> str:
    held = f"cell.{conditions.source(dimension)}"
    if DIMENSIONS[dimension].is_organisation:
        return f"coalesce(of_{dimension}.identity, {held})"
    if dimension == "activity":
        return "iati_identifier"
    code = conditions.code(dimension, held, year_start)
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
