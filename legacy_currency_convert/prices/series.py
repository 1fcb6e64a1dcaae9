"""A price index by year."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True)
class Deflator:
    """An index for each of a run of years. Only the ratio of two years means anything, since bases differ."""

    first_year: int
    indexes: tuple[float, ...]

    @classmethod
    def from_changes(cls, first_year: int, percents: Sequence[float]) -> "Deflator":
        """Chain the changes of `first_year` and the years after it. The year before them is 100."""
        indexes = accumulate(percents, lambda index, percent: index * (1 + percent / 100), initial=100.0)
        return cls(first_year - 1, tuple(indexes))

    @property
    def last_year(self) -> int:
        return self.first_year + len(self.indexes) - 1

    @property
    def years(self) -> range:
        return range(self.first_year, self.last_year + 1)

    def covers(self, year: int) -> bool:
        """Tell whether the series has a figure for the year."""
        return self.first_year <= year <= self.last_year

    def index_of(self, year: int) -> float:
        """The year's index, or the nearest year's for a year beyond the series."""
        nearest = min(max(year, self.first_year), self.last_year)
        return self.indexes[nearest - self.first_year]

    def change_in(self, year: int) -> float:
        """The rise from the year before, in percent."""
        return 100 * (self.index_of(year) / self.index_of(year - 1) - 1)
