"""What must be said with a total: which parts of it are estimated or doubtful, and what it leaves out."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from direct_indexing.ledger import operator_lists
from direct_indexing.ledger.consistent_reads import current_state
from direct_indexing.ledger.content import identity_of
from direct_indexing.ledger.writing import REJECTED
from direct_indexing.models import Dataset, Problem
from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.money.splitting import BUDGET
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals.engine import clauses, grouping, selection
from direct_indexing.totals.question import Question
from iaticloud.api.interface import SPARE_VALUES
from iaticloud.search import get_solr
from iaticloud.text import countries
from solr.fields import Document

CORES_READ = ("activity", "flow")
BASIS = {
    "gross": "Money that one publisher passes to another is counted under both.",
    "net": "What an activity passes on from its own incoming funds or commitments is taken out.",
}
DOUBTFUL_NAMED = 3
EXCLUDED_NAMED = 20
# For each thing that a row may lack: the filters that it then fails, and a query for such rows.
_GAPS = {
    "country": (("country",), clauses.any_of("country", [UNSPECIFIED])),
    "sector": (("sector", "sector_group"), clauses.any_of("sector", [UNSPECIFIED])),
    "date": (("year", "quarter"), clauses.any_of("year", [UNSPECIFIED])),
    "type": (("type",), f"(*:* -type:({' '.join((BUDGET, *CLOSED_LISTS['TransactionType']))}))"),
}


def facets(question: Question, **of_counted: Document) -> Document:
    """The facets from which `summary` is made, for a request with `selection.tagged_rows` as its filters."""

    def where(query: str, **inner: Any) -> Document:
        return {"type": "query", "q": query, "facet": {"value": grouping.sum_of(question), **inner}}

    sources = {"type": "terms", "field": "unconverted_id", "limit": -1}
    by_currency = {"type": "terms", "field": "currency", "limit": -1, "missing": True}
    counted = selection.counted_rows(question)
    wanted = {
        "counted": where(
            counted,
            **of_counted,
            estimated=where("estimated:true"),
            repaired=where("repaired:true"),
            doubtful=where("doubtful:true", activities=_largest(question, DOUBTFUL_NAMED)),
            unconverted=where(
                f"+unconverted_id:* +value:[* TO *] -{selection.converted_rows(question)}",
                currencies=by_currency | {"facet": {"amount": "sum(value)", "sources": sources}},
            ),
            without_amount=where("+unconverted_id:* -value:[* TO *]", sources=sources),
        )
    }
    flags = selection.uncounted_flags(question)
    for place, flag in enumerate(flags):
        wanted[flag] = where(" ".join((f"+{flag}:true", *(f"-{earlier}:true" for earlier in flags[:place]))))
    if "excluded" in wanted:
        wanted["excluded"]["facet"]["activities"] = _largest(question, EXCLUDED_NAMED)
    for gap, filters, lacking in _gaps(question):
        wanted[f"without_{gap}"] = where(f"+{lacking} +({counted})") | {"domain": {"excludeTags": list(filters)}}
    return wanted


def summary(question: Question, found: Document, total: float) -> Document:
    """The reply without its rows. `found` is Solr's answer to `facets`."""
    counted = found.get("counted", {})
    unconverted = _unconverted(counted.get("unconverted", {}))
    unclassified = {gap: _value(found, f"without_{gap}") for gap in ("country", "sector")}
    filters = {name: list(values) for name, values in question.filters.items()}
    if question.q:
        filters["q"] = [question.q]
    return {
        "currency": question.currency,
        "total": tidy(total),
        "basis": question.basis,
        "basis_note": BASIS[question.basis],
        "complete": current_state(CORES_READ).is_whole(),
        "unconverted": sum(each["values"] for each in unconverted),
        "estimated": _value(counted, "estimated"),
        "repaired": _value(counted, "repaired"),
        "doubtful": _value(counted, "doubtful"),
        "doubtful_activities": _activities(counted.get("doubtful", {})),
        "unclassified": tidy(sum(unclassified.values())),
        "unclassified_by": unclassified,
        "left_out": {
            "unconverted": unconverted,
            "without_amount": len(counted.get("without_amount", {}).get("sources", {}).get("buckets", ())),
            "without_date": _value(found, "without_date"),
            "without_type": _value(found, "without_type"),
            "duplicates": _value(found, "duplicate"),
            "secondary_reporters": _value(found, "secondary"),
            "excluded": _value(found, "excluded"),
            "excluded_activities": _with_reasons(_activities(found.get("excluded", {}))),
            **_unread(),
        },
        "filters": filters,
        "group_by": list(question.group_by),
    }


def tidy(value: float) -> float:
    """The value without the noise in a sum's last digits."""
    return float(f"{value:.14g}")


def _value(found: Document, name: str) -> float:
    return tidy(found.get(name, {}).get("value", 0.0))


def _gaps(question: Question) -> Iterator[tuple[str, tuple[str, ...], str]]:
    """Those of _GAPS for which the question's filters drop money."""
    for gap, (names, lacking) in _GAPS.items():
        values = {value for name in names for value in question.filters.get(name, ())}
        is_split_later = gap == "sector" and question.sector_vocabulary != DAC
        # A transaction without a type is still no budget.
        if values - {BUDGET} and UNSPECIFIED not in values and not is_split_later:
            yield gap, names, lacking


def _largest(question: Question, how_many: int) -> Document:
    terms: Document = {"type": "terms", "field": "activity_id", "limit": how_many, "sort": "value desc"}
    if get_solr().shards > 1:
        terms |= {"refine": True, "overrequest": SPARE_VALUES}
    return terms | {"facet": {"value": grouping.sum_of(question)}}


def _activities(facet: Document) -> list[Document]:
    values = {bucket["val"]: bucket.get("value", 0.0) for bucket in facet.get("activities", {}).get("buckets", ())}
    if not values:
        return []
    asked = {"q": "{!terms f=id}" + ",".join(values), "fl": "id,iati_identifier,title_narrative_display"}
    found = get_solr().select("activity", asked | {"rows": len(values)})["response"]["docs"]
    return [
        {
            "iati_identifier": activity["iati_identifier"],
            "title": activity.get("title_narrative_display", ""),
            "value": tidy(values[activity["id"]]),
        }
        for activity in sorted(found, key=lambda activity: -values[activity["id"]])
    ]


def _with_reasons(activities: list[Document]) -> list[Document]:
    if not activities:
        return []
    reasons = {identity: exclusion.reason for identity, exclusion in operator_lists.exclusions().items()}
    return [each | {"reason": reasons.get(identity_of(each["iati_identifier"]), "")} for each in activities]


def _unread() -> dict[str, int]:
    """Nobody knows what these hold, so they are counted whatever the filters."""
    datasets = Dataset.objects.filter(status__in=(Dataset.Status.REFUSED, Dataset.Status.FAILED))
    activities = Problem.objects.filter(kind__in=("no identifier", REJECTED))
    return {"unread_datasets": datasets.count(), "unread_activities": activities.count()}


def _unconverted(facet: Document) -> list[Document]:
    """An entry for each currency, and a last one for the values that have none, or something else in its place."""
    if "currencies" not in facet:
        return []
    entries: dict[str, Document] = {}
    for bucket in (*facet["currencies"]["buckets"], facet["currencies"]["missing"]):
        if bucket["count"]:
            currency = bucket["val"] if _is_currency(bucket.get("val", "")) else UNSPECIFIED
            entry = entries.setdefault(currency, {"currency": currency, "values": 0, "amount": 0.0})
            entry["values"] += len(bucket["sources"]["buckets"])
            entry["amount"] = tidy(entry["amount"] + bucket["amount"])
    return sorted(entries.values(), key=lambda entry: entry["currency"] == UNSPECIFIED)


def _is_currency(code: str) -> bool:
    """ISO 4217's list lacks the withdrawn ones, such as GHC. They begin with their country's code, as it prescribes."""
    if not re.fullmatch("[A-Z]{3}", code):
        return False
    return code in _current_currencies() or code[:2] in countries.codes()


@cache
def _current_currencies() -> frozenset[str]:
    import pycountry

    # XXX is the code for no currency.
    return frozenset(currency.alpha_3 for currency in pycountry.currencies) - {"XXX"}
