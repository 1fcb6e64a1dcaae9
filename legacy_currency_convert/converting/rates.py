"""The stored rates and the European Central Bank's, as one table."""

from collections import defaultdict
from functools import lru_cache

from django.db import connection
from django.db.models import Exists, F, OuterRef

from legacy_currency_convert.converting import ecb
from legacy_currency_convert.converting.conversion import RateTable, Series
from legacy_currency_convert.converting.corrections import SDR, Corrections, corrections_from
from legacy_currency_convert.models import Currency, MonthlyAverage, Revision
from legacy_currency_convert.sources import CURRENCY_CODE, ECB, STORED


def rates_version() -> str:
    """Return a stamp that changes whenever any quote could."""
    return f"{Revision.objects.values_list('stamp', flat=True).first() or 'none'}-{ecb.stamp()}"


def load_table() -> RateTable:
    """Return a new table, which reads a currency from the database when it is first quoted, and then keeps it."""
    newest_imf = Revision.objects.values_list("newest_month", flat=True).first() or ""
    return RateTable(series_of, newest_imf, ecb.newest_month(), load_corrections())


def load_corrections() -> Corrections:
    """The pinned rates that count: for each currency and month, the one that was pinned last."""
    pinned = MonthlyAverage.objects.filter(pinned=True).order_by(F("pinned_at").asc(nulls_first=True), "pk")
    return corrections_from(pinned.values_list("currency", "month", "source", "value"))


def current_table() -> RateTable:
    """Return the same table until the rates change, for a process that lives long."""
    return _table_at(rates_version())


@lru_cache(1)
def _table_at(version: str) -> RateTable:
    return load_table()


def has_rates(currency: str) -> bool:
    """Tell whether any source has a rate for the currency."""
    return currency in currencies_with_rates()


def currencies_with_rates() -> frozenset[str]:
    """Return the code of every currency that some source has."""
    return _currencies_at(rates_version())


@lru_cache(1)
def _currencies_at(version: str) -> frozenset[str]:
    stored = Currency.objects.filter(Exists(MonthlyAverage.objects.filter(currency=OuterRef("pk"))))
    codes = {*stored.values_list("code", flat=True), *ecb.monthly_means(), ECB.base}
    if MonthlyAverage.objects.filter(source__in=[each.name for each in STORED if each.base == SDR]).exists():
        codes.add(SDR)
    return frozenset(codes)


def series_of(currency: str) -> dict[str, Series]:
    """Return a currency's rates in every source that has it, by the source's name."""
    if not CURRENCY_CODE.match(currency):
        return {}
    found: dict[str, dict[str, tuple[float, bool]]] = defaultdict(dict)
    # Plain SQL, since every indexing worker reads thousands of these rows.
    with connection.cursor() as cursor:
        table = MonthlyAverage._meta.db_table
        cursor.execute(f"SELECT source, month, value, final FROM {table} WHERE currency_id = %s", [currency])
        for source, month, value, final in cursor.fetchall():
            found[source][month] = value, final
    if means := ecb.monthly_means().get(currency):
        found[ECB.name] = {month: (value, True) for month, value in means.items()}
    return dict(found)
