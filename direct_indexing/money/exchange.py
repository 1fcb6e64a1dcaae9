"""Everything that indexing needs to know about one currency in one month, worked out once."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from legacy_currency_convert.converting.conversion import NoRate, Quote, RateTable
from legacy_currency_convert.converting.corrections import DOLLAR

_CURRENCY = re.compile("[A-Z]{3}")


class Conversion(NamedTuple):
    rates: tuple[float | None, ...]  # one for each target currency
    to_own: float | None  # into the currency of the activity's sums
    estimated: bool  # whether any of them is another month's
    estimated_in_dollars: bool
    reason: str  # why the first missing rate is missing
    quotes: str  # JSON: for each target, its rate, source, month and whether it is estimated; or null
    token: str  # names the question and digests the answer, so that a change of rates can find whom it affects


def _rate(answer: Quote | NoRate) -> float | None:
    return answer.rate if isinstance(answer, Quote) else None


class Exchange:
    """Gives conversions into the target currencies, and remembers them."""

    def __init__(self, table: RateTable, targets: Sequence[str]) -> None:
        self.table = table
        self.targets = tuple(targets)
        self.suffixes = tuple(target.lower() for target in targets)
        self._known: dict[tuple[str, str, str], Conversion] = {}
        self._known_quotes: dict[tuple[str, str], Quote | NoRate] = {}

    def conversion(self, currency: str, month: str, own: str) -> Conversion:
        """How a currency converts in a month, into the targets and into `own`. What is not known is empty."""
        key = (currency, month, own)
        if key not in self._known:
            self._known[key] = self._work_out(*key)
        return self._known[key]

    def quote_by_any_way(self, currency: str, month: str) -> Quote | NoRate:
        """The rate into the first target. If no one source has both currencies then, it goes by way of the dollar."""
        if (currency, month) not in self._known_quotes:
            self._known_quotes[currency, month] = self._find_a_way(currency, month)
        return self._known_quotes[currency, month]

    def is_current(self, token: str) -> bool:
        """Whether today's rates still give the conversion that a token stands for."""
        currency, month, own, _ = token.split(":")
        return self.conversion(currency, month, own).token == token

    def _find_a_way(self, currency: str, month: str) -> Quote | NoRate:
        direct = self._quote(currency, self.targets[0], month)
        if isinstance(direct, NoRate):
            there, onward = self._quote(currency, DOLLAR, month), self._quote(DOLLAR, self.targets[0], month)
            if isinstance(there, Quote) and isinstance(onward, Quote):
                return onward._replace(rate=there.rate * onward.rate, estimated=there.estimated or onward.estimated)
        return direct

    def _work_out(self, currency: str, month: str, own: str) -> Conversion:
        if not _CURRENCY.fullmatch(own):
            own = ""
        *answers, to_own = (self._quote(currency, target, month) for target in (*self.targets, own))
        found = [answer if isinstance(answer, Quote) else None for answer in answers]
        quotes = orjson.dumps([quote and tuple(quote) for quote in found])
        token = ""
        if month and _CURRENCY.fullmatch(currency):
            digest = zlib.crc32(quotes + repr((answers, to_own)).encode())
            token = f"{currency}:{month}:{own}:{digest:x}"
        return Conversion(
            rates=tuple(map(_rate, answers)),
            to_own=_rate(to_own),
            estimated=any(quote.estimated for quote in found if quote),
            estimated_in_dollars=bool(found[0] and found[0].estimated),
            reason=next((answer.reason for answer in answers if isinstance(answer, NoRate)), ""),
            quotes=quotes.decode() if any(found) else "",
            token=token,
        )

    def _quote(self, currency: str, target: str, month: str) -> Quote | NoRate:
        if not currency:
            return NoRate("neither the value nor its activity names a currency")
        if not _CURRENCY.fullmatch(currency):
            return NoRate("the currency is not a three-letter code")
        if not target or (not month and currency != target):
            return NoRate("the value has no usable date")
        return self.table.quote(currency, target, month)
