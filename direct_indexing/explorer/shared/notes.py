"""The sentences that say in which money and years a page's amounts are, and whether they can be trusted."""

from calendar import month_name

from direct_indexing.explorer.shared import display_names
from direct_indexing.explorer.shared.state import State
from direct_indexing.totals import reply, sheets
from legacy_currency_convert.countries import defaults
from legacy_currency_convert.prices import deflator


def currency(state: State) -> str:
    """The currency and the prices."""
    if not state.prices:
        return f"Amounts are in {state.currency} at each month’s exchange rate, not adjusted for inflation."
    note = f"Amounts are in {state.currency} at constant {state.prices} prices, by the US GDP deflator."
    series = deflator.current()
    if not series.covers(int(state.prices)):
        note += f" It covers only {series.first_year} to {series.last_year}, so they are estimates."
    return note


def year_start(state: State) -> str:
    """Which start of the year is used and, for one country, what its default is and where that came from."""
    kind = "Fiscal years" if state.year_start else "Years"
    note = f"{kind} start on 1 {month_name[state.first_month]}."
    if not state.one_country:
        return note
    default = defaults.of(state.one_country)
    if default.year_start == state.first_month:
        return f"{note} {default.start_origin}"
    name = display_names.place_name(state.one_country)
    return f"{note} The default for {name} is 1 {month_name[default.year_start]}."


def incomplete() -> str:
    """A warning while the index lacks data, for pages that do not list the caveats of a total."""
    return "" if reply.is_complete() else sheets.INCOMPLETE
