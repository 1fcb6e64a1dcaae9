"""A total without its groups: the sum, which parts of it are estimated or doubtful, and what it leaves out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.money.splitting import BUDGET
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals.engine import clauses, grouping, selection
from direct_indexing.totals.engine.grouping import Breakdown
from direct_indexing.totals.question import Question
from solr.fields import Document

DOUBTFUL_NAMED = 3
EXCLUDED_NAMED = 20
# For each thing that a row may lack: the filters that it then fails, and a query for such rows.
_GAPS = {
    "country": (("country",), clauses.any_of("country", [UNSPECIFIED])),
    "sector": (("sector", "sector_group"), clauses.any_of("sector", [UNSPECIFIED])),
    "date": (("year", "quarter"), clauses.any_of("year", [UNSPECIFIED])),
    "type": (("type",), f"(*:* -type:({' '.join((BUDGET, *CLOSED_LISTS['TransactionType']))}))"),
}


@dataclass
class Summary:
    total: float
    flagged: dict[str, float]  # the parts of the total that are estimated, repaired and doubtful
    lacking: dict[str, float]  # left out by a filter, for want of a country, sector, date or type
    uncounted: dict[str, float]  # left out as duplicate, secondary or excluded
    doubtful_activities: Breakdown  # the largest, by key
    excluded_activities: Breakdown
    unconverted: dict[str, tuple[int, float]]  # how many values, and their sum, by currency as published
    without_amount: int  # how many values could not be read


def facets(question: Question, **of_counted: Document) -> Document:
    """The facets that `read` reads, for a request with `selection.tagged_rows` as its filters."""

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
            doubtful=where("doubtful:true", activities=grouping.largest(question, DOUBTFUL_NAMED)),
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
        wanted["excluded"]["facet"]["activities"] = grouping.largest(question, EXCLUDED_NAMED)
    for gap, filters, lacking in _gaps(question):
        wanted[f"without_{gap}"] = where(f"+{lacking} +({counted})") | {"domain": {"excludeTags": list(filters)}}
    return wanted


def read(found: Document) -> Summary:
    """The summary in Solr's answer to `facets`."""
    counted = found.get("counted", {})
    currencies = grouping.buckets(counted.get("unconverted", {}).get("currencies", {}))
    return Summary(
        total=_sum(found, "counted"),
        flagged={flag: _sum(counted, flag) for flag in ("estimated", "repaired", "doubtful")},
        lacking={gap: _sum(found, f"without_{gap}") for gap in _GAPS},
        uncounted={flag: _sum(found, flag) for flag in ("duplicate", "secondary", "excluded")},
        doubtful_activities=grouping.sums_in(counted.get("doubtful", {}).get("activities", {})),
        excluded_activities=grouping.sums_in(found.get("excluded", {}).get("activities", {})),
        unconverted={code: (len(each["sources"]["buckets"]), each["amount"]) for code, each in currencies.items()},
        without_amount=len(grouping.buckets(counted.get("without_amount", {}).get("sources", {}))),
    )


def _sum(found: Document, name: str) -> float:
    return grouping.tidy(found.get(name, {}).get("value", 0.0))


def _gaps(question: Question) -> Iterator[tuple[str, tuple[str, ...], str]]:
    """Those of _GAPS for which the question's filters drop money."""
    for gap, (names, lacking) in _GAPS.items():
        values = {value for name in names for value in question.filters.get(name, ())}
        is_split_later = gap == "sector" and question.sector_vocabulary != DAC
        # A transaction without a type is still no budget.
        if values - {BUDGET} and UNSPECIFIED not in values and not is_split_later:
            yield gap, names, lacking
