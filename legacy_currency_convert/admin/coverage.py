"""Which months each currency has a rate for, and from which source."""

from dataclasses import dataclass
from functools import lru_cache

from legacy_currency_convert import months
from legacy_currency_convert.converting import ecb
from legacy_currency_convert.converting.conversion import REACH_MONTHS
from legacy_currency_convert.converting.rates import series_of
from legacy_currency_convert.models import Currency
from legacy_currency_convert.sources import SOURCES

FIRST_DRAWN = "1990-01"


@dataclass
class Stretch:
    """Months in a row that one source serves. `start` and `length` place it in the drawing."""

    source: str
    first: str
    last: str

    @property
    def start(self) -> int:
        return months.ordinal(self.first) - months.ordinal(FIRST_DRAWN)

    @property
    def length(self) -> int:
        return months.ordinal(self.last) - months.ordinal(self.first) + 1


@dataclass(frozen=True)
class Coverage:
    code: str
    name: str
    first: str
    last: str
    missing: int
    stretches: list[Stretch]


@lru_cache(1)
def coverage_at(version: str) -> list[Coverage]:
    """Return the coverage of every currency. It is kept for as long as the rates' version holds."""
    codes = {*Currency.objects.values_list("code", flat=True), *ecb.monthly_means(), "EUR"}
    names = dict(Currency.objects.exclude(name="").values_list("code", "name"))
    found = []
    for code in sorted(codes):
        series = series_of(code)
        if code == "EUR":
            # The ECB's base currency has no series of its own, and is there whenever the dollar is.
            series["ecb"] = series_of("USD")["ecb"]
        best: dict[str, str] = {}
        for name in reversed(SOURCES):
            best |= dict.fromkeys(series.get(name, ()), name)
        if best:
            first, last = min(best), max(best)
            missing = months.ordinal(last) - months.ordinal(first) + 1 - len(best)
            name = names.get(code) or Currency.standard_name(code)
            found.append(Coverage(code, name, first, last, missing, _stretches(best)))
    return found


def lagging(currencies: list[Coverage]) -> set[str]:
    """Return the codes of the currencies whose rates end too long before the newest to be current."""
    oldest_current = months.shifted(max(each.last for each in currencies), -REACH_MONTHS)
    return {each.code for each in currencies if each.last < oldest_current}


def _stretches(best: dict[str, str]) -> list[Stretch]:
    stretches: list[Stretch] = []
    for month in sorted(month for month in best if month >= FIRST_DRAWN):
        if stretches and best.get(months.shifted(month, -1)) == best[month]:
            stretches[-1].last = month
        else:
            stretches.append(Stretch(best[month], month, month))
    return stretches
