"""Finds the entries whose converted values a change of exchange rates has outdated."""

from functools import cache

from django.conf import settings
from django.db import transaction

from direct_indexing.ledger import pending
from direct_indexing.models import Entry, Marker
from direct_indexing.money.exchange import Exchange
from legacy_currency_convert.converting.rates import load_table, rates_version

MARKER = "rates"


def current_exchange() -> Exchange:
    """Returns a converter that uses the rates as they are stored now."""
    return Exchange(load_table(), settings.IATI_CURRENCIES)


def have_changed() -> bool:
    """Returns whether any rate has changed since the entries were last checked against them."""
    return not Marker.objects.filter(name=MARKER, value=rates_version()).exists()


def mark_outdated() -> None:
    """Mark as pending each entry that was converted at a rate which has changed since."""
    if not have_changed():
        return
    # Taken before the table, so that rates which arrive in between are noticed next time.
    version = rates_version()
    published = Entry.objects.filter(pending=False).exclude(rates_used="").values_list("key", "rates_used")
    is_current = cache(current_exchange().is_current)
    outdated = [key for key, tokens in published.iterator(5000) if not all(map(is_current, tokens.split()))]
    with transaction.atomic():
        pending.rates_changed(outdated)
        Marker.objects.update_or_create(name=MARKER, defaults={"value": version})
