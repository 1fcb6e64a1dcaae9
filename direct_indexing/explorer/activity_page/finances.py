"""One activity's money, from the same split rows as the totals."""

from collections.abc import Sequence
from dataclasses import replace
from math import fsum
from typing import Any

from direct_indexing.explorer.activity_page.relations import INCOMING, OUTGOING, TYPE
from direct_indexing.explorer.shared import activity_summaries, charts, display_names
from direct_indexing.explorer.shared.paging import Page, Pager
from direct_indexing.explorer.shared.state import MEASURES, Measure
from direct_indexing.models import Entry
from direct_indexing.money.organisations import organisation_key
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.reading.records import Record, group
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names, sheets
from direct_indexing.totals.engine import breakdowns
from direct_indexing.totals.question import Question
from iaticloud.search import get_solr
from solr.fields import Document

SHOWN = {
    "budgets": MEASURES["budgets"],
    "commitments": MEASURES["commitments"],
    "spending": MEASURES["spending"],
    "received": Measure("Funds received", ("1",), "incoming funds (transaction type 1)"),
}
_PROMISED = {"provider_org": ("11",), "receiver_org": ("2",)}
_PAID = {"provider_org": ("1",), "receiver_org": ("3", "4", "7", "8")}


def money(entry: Entry, record: Record, currency: str, pager: Pager) -> Document:
    question = Question(filters={}, currency=currency, secondary=True, excluded=True, duplicates=True)
    dimensions = ("year", "country", "sector", *_PAID)
    reply, by_type = breakdowns.of_one_activity(question, entry.key, dimensions)

    def summed(types: Sequence[str], dimension: str) -> breakdowns.Breakdown:
        found = [by_type[code][dimension] for code in types if code in by_type]
        return {code: fsum(each.get(code, 0) for each in found) for code in set().union(*found)}

    def partners(anchor: str, role: str, types: Sequence[str]) -> Page:
        promised, paid = summed(_PROMISED[role], role), summed(_PAID[role], role)
        codes = sorted({*promised, *paid}, key=lambda code: (-paid.get(code, 0), -promised.get(code, 0), code))
        names = _names_in(record, role, types) | {UNSPECIFIED: "Not named by the publisher"}
        return pager.of(anchor, [(names.get(code, code), promised.get(code), paid.get(code)) for code in codes])

    def known_as(role: str, types: Sequence[str]) -> set[str]:
        """The references and names of all the partners, whichever page of them is shown."""
        codes = summed((*_PROMISED[role], *_PAID[role]), role).keys()
        names = _names_in(record, role, types)
        return {*codes, *(names[code] for code in codes if code in names)}

    years = {name: found for name, measure in SHOWN.items() if (found := summed(measure.types, "year"))}
    every_year = sorted(set().union(*years.values()), key=lambda year: (year == UNSPECIFIED, year))
    main = next((name for name in ("spending", "commitments", "budgets", "received") if name in years), None)
    others = by_type.keys() - {code for measure in SHOWN.values() for code in measure.types}
    type_names = CLOSED_LISTS["TransactionType"] | {UNSPECIFIED: "Transactions without a type"}
    return {
        "figures": [(name, SHOWN[name], fsum(found.values())) for name, found in years.items()],
        "other_figures": sorted((type_names.get(code, code), fsum(by_type[code]["year"].values())) for code in others),
        "year_rows": [
            ("No date" if year == UNSPECIFIED else year, [found.get(year) for found in years.values()])
            for year in every_year
        ],
        "charted": main and SHOWN[main],
        "years": main and charts.by_year(years[main]),
        "rankings": [
            (title, charts.ranking(summed(SHOWN[main].types, dimension), display_names.namer(dimension)))
            for dimension, title in (("country", "country or region"), ("sector", "sector"))
            if main
        ],
        "caveats": sheets.caveats(reply, of_the_index=False),
        "providers": partners("providers", "provider_org", INCOMING),
        "receivers": partners("receivers", "receiver_org", OUTGOING),
        "paying": known_as("provider_org", INCOMING),
        "paid": known_as("receiver_org", OUTGOING),
        "transactions": pager.page("transactions", entry.transactions, lambda *at: _transactions(entry, question, *at)),
    }


def with_spending(activities: Page, question: Question) -> Page:
    keys = [activity["key"] for activity in activities.items if "key" in activity]
    values = breakdowns.of_activities(question, keys) if keys else {}
    return replace(activities, items=activity_summaries.with_values(activities.items, values))


def _names_in(record: Record, role: str, types: Sequence[str]) -> dict[str, str]:
    """As this activity names the organisations, or else as most others do."""
    ref, name = f"transaction_{role}_ref", f"transaction_{role}_narrative"
    own = (each for each in group(record, "transaction") if each.get(TYPE) in types and ref in each and name in each)
    return {
        **code_names.names_of("reporting_org"),
        **code_names.names_of(role),
        **{organisation_key(each[ref], each[name]): each[name] for each in own},
    }


def _transactions(entry: Entry, question: Question, start: int, size: int) -> list[Document]:
    fields = {
        "type": TYPE,
        "day": "transaction_transaction_date_iso_date",
        "value": "transaction_value",
        "currency": "transaction_value_currency",
        "converted": f"transaction_{question.value_field}",
        "estimated": "transaction_value_estimated",
        "description": "transaction_description_narrative",
        **{role: f"transaction_{role}_org_narrative" for role in ("provider", "receiver")},
        **{f"{role}_ref": f"transaction_{role}_org_ref" for role in ("provider", "receiver")},
    }
    parameters = {
        "q": f"activity_id:{entry.key}",
        "fl": ",".join(fields.values()),
        "sort": f"{fields['day']} desc, id desc",
        "start": start,
        "rows": size,
    }
    documents = get_solr().select("transaction", parameters)["response"]["docs"]
    rows = [{name: _first(document.get(field)) for name, field in fields.items()} for document in documents]
    types = CLOSED_LISTS["TransactionType"]
    return [
        row | {"day": activity_summaries.day_of(row["day"]), "type": types.get(row["type"], row["type"])}
        for row in rows
    ]


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) else value
