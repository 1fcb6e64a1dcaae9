"""How the explorer writes numbers, dates and links."""

import re
from datetime import date
from typing import Any
from urllib.parse import urlencode

from django import template
from django.conf import settings
from django.template import Context
from django.utils.html import format_html

from direct_indexing.explorer.shared import addresses

register = template.Library()

MINUS = "−"
NOTHING = "–"
_UNITS = ((1e12, "tn", " trillion"), (1e9, "bn", " billion"), (1e6, "m", " million"), (1e3, "k", ""))
_THOUSANDS = re.compile(r"^(?!(?:19|20)\d\d$)[1-9]\d{3,17}(?=(\.\d+)?$)", re.ASCII)
_SYMBOLS = {"USD": "US$", "GBP": "£", "EUR": "€"}


def _signed(value: float, text: str) -> str:
    return MINUS + text if value < 0 and re.search("[1-9]", text) else text


def _rounded(value: float) -> tuple[str, str, str]:
    """Three figures, with the unit's short and long names. Rounded first, so that 999,600 is 1.00m and not 1000k."""
    size = float(f"{abs(value):.3g}")
    for unit, short_name, long_name in _UNITS:
        if size >= unit:
            decimals = max(0, 3 - len(str(int(size / unit))))
            return f"{size / unit:,.{decimals}f}", short_name, long_name
    return f"{size:.0f}", "", ""


@register.filter
def short(value: float) -> str:
    """An amount in three figures, as 1.25m."""
    digits, unit, _ = _rounded(value)
    return _signed(value, digits + unit)


@register.filter
def round_amount(value: float) -> str:
    """A round number without the zeros after its point, as 2m."""
    return re.sub(r"\.0+(?!\d)", "", short(value))


@register.filter
def headline(value: float, currency: str) -> str:
    """An amount for a headline, as US$1.25 million."""
    digits, _, unit = _rounded(value)
    amount = digits + unit if unit else f"{abs(value):,.0f}"
    return _signed(value, _SYMBOLS.get(currency, f"{currency} ") + amount)


@register.filter
def whole(value: float | None) -> str:
    """A number without decimals, or a dash for none."""
    return NOTHING if value is None else _signed(value, f"{abs(value):,.0f}")


@register.filter
def exact(value: float | None) -> str:
    """A number with two decimals, or a dash for none."""
    return NOTHING if value is None else _signed(value, f"{abs(value):,.2f}")


@register.filter
def measured(text: str) -> str:
    """An indicator's value, which may be any text. What may be a year stays as it is."""
    return _THOUSANDS.sub(lambda digits: f"{int(digits[0]):,}", text)


@register.filter
def day(value: date | None) -> str:
    """A date as 5 Mar 2020, or a dash for none."""
    return f"{value.day} {value:%b} {value.year}" if value else NOTHING


@register.filter
def with_usual_currencies(currency: str) -> list[str]:
    """The currencies that a page offers at a click: the installation's own, and the reader's."""
    return list(dict.fromkeys([*settings.IATI_CURRENCIES, currency]))


@register.simple_tag(takes_context=True)
def activity_link(context: Context, identifier: str) -> str:
    """The address of an activity's page, in the reader's currency."""
    return addresses.in_currency(addresses.activity_url(identifier), context["state"].currency)


@register.simple_tag(takes_context=True)
def organisation_page(context: Context, key: str) -> str:
    """The address of an organisation's page, in the reader's currency."""
    return addresses.in_currency(addresses.organisation_url(key), context["state"].currency)


@register.simple_tag(takes_context=True)
def organisation_link(context: Context, key: str, name: str) -> str:
    """An organisation's name, linked to its page if the key identifies one."""
    if url := organisation_page(context, key):
        return format_html('<a href="{}"><bdi>{}</bdi></a>', url, name)
    return format_html("<bdi>{}</bdi>", name)


@register.simple_tag
def with_parameters(url: str, **parameters: Any) -> str:
    """The address with these parameters added."""
    return f"{url}{'&' if '?' in url else '?'}{urlencode(parameters, safe=',:')}"


register.filter("web_address", addresses.web_address)
