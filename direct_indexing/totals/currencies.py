"""The currencies that money can be shown in."""

from functools import lru_cache

from direct_indexing.money.exchange import Exchange
from iaticloud.errors import Refused
from legacy_currency_convert.converting import rates
from legacy_currency_convert.converting.corrections import DOLLAR
from legacy_currency_convert.models import Currency


def available() -> dict[str, str]:
    """The name of each currency that has rates, in the order of their codes."""
    return {code: Currency.standard_name(code) or code for code in sorted(rates.currencies_with_rates())}


def checked(typed: str) -> str:
    """The code of a currency that has rates. Any other is refused, since its total of 0 would mislead."""
    code = typed.strip().upper() or DOLLAR
    if code != DOLLAR and code not in rates.currencies_with_rates():
        raise Refused(f"There are no rates for {typed[:60]}. currency takes a code such as USD or EUR.")
    return code


def exchange_into(currency: str) -> Exchange:
    """A converter into one currency. It is kept until the rates change."""
    return _exchange_into(currency, rates.rates_version())


@lru_cache(maxsize=8)
def _exchange_into(currency: str, version: str) -> Exchange:
    return Exchange(rates.current_table(), [currency])
