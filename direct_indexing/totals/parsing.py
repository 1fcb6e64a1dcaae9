"""Reads a client's parameters into a question."""

from collections.abc import Container, Iterable
from difflib import get_close_matches

from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.totals import currencies, filter_values, periods
from direct_indexing.totals.dimensions import DIMENSIONS, GROUPS
from direct_indexing.totals.question import LARGEST_FIRST, SPENDING, Question
from iaticloud.errors import Refused
from iaticloud.text.flags import flag
from legacy_currency_convert.countries import defaults
from legacy_currency_convert.models import YEAR_STARTS

OPTIONS = (
    *("group_by", "q", "currency", "prices", "year_start", "sort", "limit"),
    *("net", "secondary", "excluded", "duplicates", "sector_vocabulary"),
)
# These shape the reply, not the question. `_` is what browser libraries add to defeat caches.
PRESENTATION = ("wt", "format", "indent", "_")
PRICE_YEARS = range(1950, 2101)
LIMITS = range(1, 10_000_001)
LOCAL_CURRENCY = "local"


def parse(parameters: Iterable[tuple[str, str]]) -> Question:
    """The question that the parameters ask. An unknown parameter or value is refused, as its total would mislead."""
    given = _by_name(parameters)
    single = {name: texts[0] for name, texts in given.items()}
    group_by = _groups(given.get("group_by", []))
    if single.get("duplicates", "all") != "all":
        raise Refused("duplicates can only be all.")
    vocabulary = single.get("sector_vocabulary", DAC)
    if vocabulary != DAC and "sector_group" in (*group_by, *given):
        raise Refused("Only DAC sectors have a sector_group.")
    filters = {name: filter_values.checked(name, given[name], vocabulary) for name in DIMENSIONS if name in given}
    limit = _number("limit", single.get("limit"), LIMITS, "a number of rows, such as 10")
    return Question(
        filters={"type": SPENDING} | filters,
        group_by=group_by,
        q=single.get("q", ""),
        currency=_currency(single.get("currency", ""), filters.get("country", ())),
        prices=_prices(single.get("prices", "current")),
        year_start=_year_start(single.get("year_start"), filters),
        sort=_sort(single.get("sort", LARGEST_FIRST if limit else ""), group_by),
        limit=limit,
        net=flag(single.get("net", True)),
        secondary=flag(single.get("secondary", False)),
        excluded=flag(single.get("excluded", False)),
        duplicates="duplicates" in single,
        sector_vocabulary=vocabulary,
    )


def _by_name(parameters: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The values that are not blank. Only filters and `group_by` may have several."""
    given: dict[str, list[str]] = {}
    for name, value in parameters:
        if name not in (*DIMENSIONS, *OPTIONS, *PRESENTATION):
            raise Refused(f"Totals have no parameter {name}.{_suggestion(name, (*DIMENSIONS, *OPTIONS))}")
        if value.strip():
            given.setdefault(name, []).append(value.strip())
    for name in OPTIONS:
        if name != "group_by" and len(set(given.get(name, ()))) > 1:
            raise Refused(f"{name} is given twice, with different values.")
    return given


def _groups(texts: list[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(filter_values.split(",".join(texts).lower())))
    for name in names:
        if name not in DIMENSIONS:
            raise Refused(f"Totals cannot be grouped by {name}.{_suggestion(name, GROUPS)}")
        if name not in GROUPS:
            raise Refused(f"{name} is only a filter: money can have several, so its rows would not add up.")
    return names


def _currency(typed: str, countries: tuple[str, ...]) -> str:
    if typed.lower() != LOCAL_CURRENCY:
        return currencies.checked(typed)
    local = {defaults.of(country).currency for country in countries}
    if len(local) != 1 or "" in local:
        raise Refused("currency=local needs a country filter, with one currency on record. Give a code instead.")
    return currencies.checked(local.pop())


def _prices(typed: str) -> int | None:
    if typed.lower() == "current":
        return None
    return _number("prices", typed, PRICE_YEARS, "a year such as 2020, or current")


def _year_start(typed: str | None, filters: dict[str, tuple[str, ...]]) -> int:
    """As given; or else that of the countries asked about, if they share one; or else January."""
    year_start = _number("year_start", typed, YEAR_STARTS, "1, 4, 7 or 10: the month in which the fiscal year starts")
    if not year_start:
        starts = {defaults.of(country).year_start for country in filters.get("country", ())}
        year_start = starts.pop() if len(starts) == 1 else periods.JANUARY
    for code in filters.get("fiscal_year", ()):
        if code != UNSPECIFIED:
            periods.require_start_fits(code, year_start)
    return year_start


def _sort(typed: str, group_by: tuple[str, ...]) -> str:
    """Solr's way of writing an order, as in `value desc`, is read too."""
    name, _, direction = typed.lower().partition(" ")
    order = {"": name, "asc": name, "desc": f"-{name}"}.get(direction.strip())
    if order is None or (order and order.removeprefix("-") not in ("value", *group_by)):
        raise Refused(f"sort takes value or a name in group_by, after a minus for the largest first; not {typed}.")
    return order


def _number(name: str, typed: str | None, allowed: Container[int], takes: str) -> int | None:
    if typed is None:
        return None
    if not (typed.isascii() and typed.isdigit() and len(typed) < 10 and int(typed) in allowed):
        raise Refused(f"{name} takes {takes}, not {typed}.")
    return int(typed)


def _suggestion(name: str, known: Iterable[str]) -> str:
    if nearest := get_close_matches(name, known, 1):
        return f" Did you mean {nearest[0]}?"
    return f" Choose from {', '.join(known)}."
