"""Drop-down lists, and those of currencies and prices, which several pages have."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from direct_indexing.explorer.shared.display_names import NOT_SPECIFIED
from direct_indexing.explorer.shared.state import State
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals import currencies
from legacy_currency_convert.countries import defaults
from legacy_currency_convert.prices import deflator

Groups = dict[str, dict[str, str]]  # names by code, under headings

LONGEST_OPTION = 90
_USUAL_CURRENCIES = ("USD", "EUR", "GBP")


class Choice(NamedTuple):
    name: str
    label: str
    options: SafeString
    chosen: str  # the name of the chosen value, if there is one


def currency(state: State) -> Choice:
    """The list of currencies: the chosen country's and the usual ones, and then all others that have rates."""
    names = {code: f"{code} · {name}".removesuffix(f" · {code}") for code, name in currencies.available().items()}
    first = (defaults.of(state.one_country).currency, *_USUAL_CURRENCIES)
    usual = {code: code for code in first if code in names}
    others = {code: name for code, name in names.items() if code not in usual}
    return choice("currency", "Currency", {"": usual, "Other currencies": others}, state.currency)


def prices(state: State) -> Choice:
    """The list of the years whose prices are known."""
    series = deflator.current()
    known = range(series.last_year, series.first_year - 1, -1)
    groups = {"": {"": "Current prices"}, "Constant prices": {str(year): f"{year} prices" for year in known}}
    return choice("prices", "Prices", groups, state.prices)


def choice(name: str, label: str, groups: Groups, value: str) -> Choice:
    """A list of these groups, in which the value is chosen."""
    names = {code: text for group in groups.values() for code, text in group.items()}
    chosen = names.get(value)
    if chosen is None:
        # An address may ask for more than the list offers, such as two countries. The form must keep that.
        names[UNSPECIFIED] = NOT_SPECIFIED
        chosen = "; ".join(names.get(code, code) for code in value.split(","))
        groups = groups | {"": groups[""] | {value: chosen}}
    options = SafeString("".join(_group(heading, group, value) for heading, group in groups.items()))
    return Choice(name, label, options, chosen if value else "")


def _group(heading: str, names: Mapping[str, str], value: str) -> SafeString:
    options = SafeString("".join(_option(code, name, code == value) for code, name in names.items()))
    return format_html('<optgroup label="{}">{}</optgroup>', heading, options) if heading and names else options


# There are thousands, and a template's loop over them would take longer than the totals.
@lru_cache(maxsize=20_000)
def _option(code: str, name: str, selected: bool) -> SafeString:
    if len(name) > LONGEST_OPTION:
        name = Truncator(name).chars(LONGEST_OPTION)
    return format_html('<option value="{}"{}>{}</option>', code, " selected" if selected else "", name)
