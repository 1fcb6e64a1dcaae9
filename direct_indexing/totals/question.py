"""What a client asks of the totals, checked. Nothing here says how it is computed."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from direct_indexing.money.shares import DAC
from direct_indexing.money.splitting import BUDGET, PLANNED
from direct_indexing.totals.periods import JANUARY


class Measure(NamedTuple):
    """A set of transaction types that is added up under one name."""

    name: str
    types: tuple[str, ...]
    meaning: str


SPENDING = ("3", "4")
MEASURES = {
    "spending": Measure("Spending", SPENDING, "disbursements and expenditure (transaction types 3 and 4)"),
    "commitments": Measure("Commitments", ("2",), "outgoing commitments (transaction type 2)"),
    "budgets": Measure("Budgets", (BUDGET,), "budgets, revised where there is a revision and spread over their days"),
    "planned": Measure("Planned disbursements", (PLANNED,), "planned disbursements, spread over their days"),
}
LARGEST_FIRST = "-value"


@dataclass(frozen=True)
class Question:
    filters: dict[str, tuple[str, ...]] = field(default_factory=lambda: {"type": SPENDING})
    group_by: tuple[str, ...] = ()
    q: str = ""
    currency: str = "USD"
    prices: int | None = None  # the year of constant prices
    year_start: int = JANUARY  # the month in which a fiscal year starts
    sort: str = ""  # `value` or a group, after a minus for descending; rows otherwise go by their codes
    limit: int | None = None
    net: bool = True
    secondary: bool = False
    excluded: bool = False
    duplicates: bool = False
    sector_vocabulary: str = DAC

    def __hash__(self) -> int:
        return hash((frozenset(self.filters.items()), self.group_by, self.q))

    def gross(self) -> "Question":
        """The same question, for the sum as reported."""
        return replace(self, net=False)

    def ungrouped(self) -> "Question":
        """The same question, for its total alone."""
        return replace(self, group_by=(), sort="", limit=None)

    def involves(self, dimension: str) -> bool:
        """Whether the question filters or groups by the dimension."""
        return dimension in self.filters or dimension in self.group_by

    @property
    def value_field(self) -> str:
        """The cores' field for amounts in the question's currency, if it is one of `IATI_CURRENCIES`."""
        return f"value_{self.currency.lower()}"

    @property
    def basis(self) -> str:
        """Whether the total is net or gross, as a reply words it."""
        return "net" if self.net else "gross"
