"""What a client asks of the totals, checked. Nothing here says how it is computed."""

from dataclasses import dataclass, field
from typing import NamedTuple

from direct_indexing.money.shares import DAC
from direct_indexing.money.splitting import BUDGET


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
}


@dataclass(frozen=True)
class Question:
    filters: dict[str, tuple[str, ...]] = field(default_factory=lambda: {"type": SPENDING})
    group_by: tuple[str, ...] = ()
    q: str = ""
    currency: str = "USD"
    net: bool = True
    secondary: bool = False
    excluded: bool = False
    duplicates: bool = False
    sector_vocabulary: str = DAC

    def __hash__(self) -> int:
        return hash((frozenset(self.filters.items()), self.group_by, self.q))

    @property
    def value_field(self) -> str:
        """The flow core's field for amounts in the question's currency."""
        return f"value_{self.currency.lower()}"

    @property
    def basis(self) -> str:
        """Whether the total is net or gross, as a reply words it."""
        return "net" if self.net else "gross"
