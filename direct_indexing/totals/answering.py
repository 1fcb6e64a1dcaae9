"""Totals that add up, with what was estimated and what was left out."""

from collections.abc import Iterator
from dataclasses import replace
from math import fsum, isclose
from typing import Any

from direct_indexing.cores import CORES
from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.recovery import is_half_written
from direct_indexing.totals import grouping, labels, search
from direct_indexing.totals.question import Question
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr import collections
from solr.errors import SolrError
from solr.fields import Document

BASIS = {
    "gross": "Money that one publisher passes to another is counted under both.",
    "net": "What an activity passes on from its own incoming funds or commitments is taken out.",
}


def answer(question: Question) -> Document:
    """The reply of /api/v2/totals."""
    try:
        reply = _answer(question)
        # The total and the rows are asked for apart, and an update can become visible between the two.
        adds_up = isclose(fsum(row["value"] for row in reply["rows"]), reply["total"], rel_tol=1e-11, abs_tol=0.005)
        return reply if adds_up else _answer(question)
    except SolrError:
        # Nothing has been indexed yet, or else Solr is down and says so again.
        if not collections.ensure(get_solr(), CORES):
            raise
        return _answer(question)


def _answer(question: Question) -> Document:
    other_vocabulary = question.sector_vocabulary != DAC
    if other_vocabulary and "sector_group" in (*question.group_by, *question.filters):
        raise Refused("Only DAC sectors have a sector_group.")
    # Solr knows the DAC sectors alone, so those of another vocabulary are picked out after the split.
    wanted_sectors = question.filters.get("sector", ()) if other_vocabulary else ()
    filters, counted = selection(question), counted_rows(question)
    overview = grouping.facets(filters, overview_facets(question))
    inside = overview.get("counted", {})
    total = inside.get("value", 0.0)

    groups: grouping.Groups = {(): total} if inside.get("count") else {}
    converted = [*filters, counted, f"{question.value_field}:[* TO *]"]
    if wanted_sectors:
        by_sector = grouping.grouped(replace(question, group_by=(*question.group_by, "sector")), converted)
        groups = {}
        for (*key, sector), value in by_sector.items():
            if sector in wanted_sectors:
                groups[tuple(key)] = groups.get(tuple(key), 0.0) + value
        total = fsum(groups.values())
    elif question.group_by:
        groups = grouping.grouped(question, converted)
    return summary(question, overview, total) | {"rows": _rows(question, groups)}


def selection(question: Question) -> list[str]:
    """Filters on the flow core. They still let duplicates and secondary reporters through."""
    filters = list(question.solr_filters(without=["sector"] if question.sector_vocabulary != DAC else []))
    if question.q:
        filters.append(search.flow_filter(question.q))
    return filters


def counted_rows(question: Question) -> str:
    included = {"duplicate": question.duplicates, "secondary": question.secondary, "excluded": question.excluded}
    return " ".join(("*:*", *(f"-{name}:true" for name in included if not included[name])))


def summary(question: Question, overview: Document, total: float) -> Document:
    """The reply without its rows. `overview` is Solr's answer to `overview_facets`."""
    inside = overview.get("counted", {})
    unconverted = list(_unconverted(inside.get("unconverted", {})))
    basis = "net" if question.net else "gross"
    return {
        "currency": question.currency,
        "total": tidy(total),
        "basis": basis,
        "basis_note": BASIS[basis],
        "complete": not is_half_written(),
        "unconverted": sum(each["values"] for each in unconverted),
        "estimated": _value(inside, "estimated"),
        "repaired": _value(inside, "repaired"),
        "doubtful": _value(inside, "doubtful"),
        "left_out": {
            "unconverted": unconverted,
            "without_amount": len(inside.get("without_amount", {}).get("sources", {}).get("buckets", ())),
            "duplicates": 0.0 if question.duplicates else _value(overview, "duplicates"),
            "secondary_reporters": 0.0 if question.secondary else _value(overview, "secondary"),
        },
        "filters": {name: list(values) for name, values in question.filters.items()}
        | ({"q": [question.q]} if question.q else {}),
        "group_by": list(question.group_by),
    }


def overview_facets(question: Question, **of_counted: Document) -> Document:
    def where(query: str, **inner: Any) -> Document:
        return {"type": "query", "q": query, "facet": inner or {"value": grouping.sum_of(question)}}

    sources = {"type": "terms", "field": "unconverted_id", "limit": -1}
    by_currency = {"type": "terms", "field": "currency", "limit": -1, "missing": True}
    return {
        "counted": where(
            counted_rows(question),
            **of_counted,
            value=grouping.sum_of(question),
            estimated=where("estimated:true"),
            repaired=where("repaired:true"),
            doubtful=where("doubtful:true"),
            unconverted=where(
                f"+unconverted_id:* +value:[* TO *] -{question.value_field}:[* TO *]",
                currencies=by_currency | {"facet": {"amount": "sum(value)", "sources": sources}},
            ),
            without_amount=where("+unconverted_id:* -value:[* TO *]", sources=sources),
        ),
        "duplicates": where("duplicate:true"),
        "secondary": where("secondary:true" if question.duplicates else "+secondary:true -duplicate:true"),
    }


def _value(facets: Document, name: str) -> float:
    return tidy(facets.get(name, {}).get("value", 0.0))


def tidy(value: float) -> float:
    """Without the noise in a sum's last digits."""
    return float(f"{value:.14g}")


def _unconverted(facet: Document) -> Iterator[Document]:
    if currencies := facet.get("currencies"):
        for bucket in (*currencies["buckets"], currencies["missing"]):
            if bucket["count"]:
                currency = bucket.get("val", UNSPECIFIED)
                yield {
                    "currency": currency,
                    "values": len(bucket["sources"]["buckets"]),
                    "amount": tidy(bucket["amount"]),
                }


def headings(question: Question) -> list[str]:
    with_names = ((name, f"{name}_name") if name in labels.NAMED else (name,) for name in question.group_by)
    return [*(heading for pair in with_names for heading in pair), "value"]


def _rows(question: Question, groups: grouping.Groups) -> list[Document]:
    names = {name: labels.names_of(name) for name in labels.NAMED.intersection(question.group_by)}
    if "sector" in names and question.sector_vocabulary != DAC:
        names["sector"] = {UNSPECIFIED: names["sector"][UNSPECIFIED]}
    keys = list(groups)
    # One stable sort for each column, from the last, with `unspecified` at the end.
    for position in reversed(range(len(question.group_by))):
        distinct = sorted({key[position] for key in keys} - {UNSPECIFIED})
        rank = {code: place for place, code in enumerate((*distinct, UNSPECIFIED))}
        keys.sort(key=lambda key: rank[key[position]])
    columns: list[list[Any]] = []
    for position, name in enumerate(question.group_by):
        columns.append(codes := [key[position] for key in keys])
        if name in names:
            # An organisation without a reference is listed under its name already.
            columns.append([names[name].get(code, code if name.endswith("_org") else "") for code in codes])
    columns.append([tidy(groups[key]) for key in keys])
    listed = headings(question)
    return [dict(zip(listed, row, strict=True)) for row in zip(*columns, strict=True)]
