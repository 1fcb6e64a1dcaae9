"""The IMF's daily tables name a currency, and give no code."""

import re
from functools import cache

import pycountry

# Where the IMF's name is not the one in ISO 4217.
_IMF_NAMES = {
    "AED": "U.A.E. dirham",
    "BWP": "Botswana pula",
    "CNY": "Chinese yuan",
    "GBP": "U.K. pound|U.K. pound sterling",
    "HUF": "Hungarian forint",
    "IDR": "Indonesian rupiah",
    "ILS": "Israeli new shekel|Israeli new sheqel",
    "ISK": "Icelandic krona",
    "JPY": "Japanese yen",
    "KRW": "Korean won",
    "KZT": "Kazakhstani tenge",
    "LKR": "Sri Lankan rupee",
    "MUR": "Mauritian rupee",
    "OMR": "Omani rial",
    "PEN": "Peruvian sol|Nuevo sol",
    "PKR": "Pakistani rupee",
    "PLN": "Polish zloty",
    "QAR": "Qatari riyal|Qatar riyal",
    "SAR": "Saudi Arabian riyal",
    "THB": "Thai baht",
    "TTD": "Trinidadian dollar",
    "UYU": "Uruguayan peso",
    "ZAR": "South African rand",
}


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


@cache
def _codes() -> dict[str, str]:
    standard = {_letters(currency.name): currency.alpha_3 for currency in pycountry.currencies}
    return standard | {_letters(name): code for code, names in _IMF_NAMES.items() for name in names.split("|")}


def code_of(name: str) -> str | None:
    """Return the code of the currency with this name, at the IMF or in ISO 4217, or None."""
    return _codes().get(_letters(name))
