"""What a client asks of the totals, checked. Nothing here says how it is computed."""

from dataclasses import dataclass, field

from direct_indexing.money.shares import DAC

# From the fewest distinct values to the most, which is the cheapest order in which to nest them.
DIMENSIONS = (
    "humanitarian",
    "type",
    "reporting_org_type",
    "aid_type",
    "finance_type",
    "year",
    "sector_group",
    "quarter",
    "country",
    "sector",
    "reporting_org",
    "provider_org",
    "receiver_org",
)
SPENDING = ("3", "4")


@dataclass(frozen=True)
class Question:
    filters: dict[str, tuple[str, ...]] = field(default_factory=lambda: {"type": SPENDING})
    group_by: tuple[str, ...] = ()
    q: str = ""
    currency: str = "USD"
    net: bool = False
    secondary: bool = False
    excluded: bool = False
    duplicates: bool = False
    sector_vocabulary: str = DAC

    @property
    def value_field(self) -> str:
        return f"value_{self.currency.lower()}"

    @property
    def basis(self) -> str:
        return "net" if self.net else "gross"
