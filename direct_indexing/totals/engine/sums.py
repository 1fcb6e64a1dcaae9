"""What the engine answers: a total by groups, by several dimensions at once, or by activity."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import fsum

from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.search import asking
from direct_indexing.totals.engine import grouping, selection, summary
from direct_indexing.totals.engine.grouping import Breakdown, Groups, breakdown, sums_by, sums_in, tidy
from direct_indexing.totals.engine.summary import Summary
from direct_indexing.totals.question import Question
from solr.fields import Document


def by_group(question: Question) -> tuple[Summary, Groups]:
    """The total, and its part in each of the question's groups."""
    found = asking.facets("flow", selection.tagged_rows(question), summary.facets(question))
    whole = summary.read(found)
    if question.sector_vocabulary != DAC and "sector" in question.filters:
        groups, without_sector = _in_other_sectors(question)
        lacking = whole.lacking | {"sector": tidy(without_sector)}
        return replace(whole, total=tidy(fsum(groups.values())), lacking=lacking), groups
    if question.group_by:
        return whole, grouping.grouped(question, selection.valued_rows(question))
    if found.get("counted", {}).get("count"):
        return whole, {(): whole.total}
    return whole, {}


def by_each(question: Question, dimensions: Sequence[str]) -> tuple[Summary, dict[str, Breakdown]]:
    """The total, and its breakdown by each dimension. One request makes both, so they cannot disagree."""
    facets = {name: sums_by(question, name, missing=True) for name in dimensions}
    whole, found = _with_summary(question, selection.tagged_rows(question), facets)
    return whole, {name: breakdown(name, found.get(name, {})) for name in dimensions}


def of_one_activity(
    question: Question, key: str, dimensions: Sequence[str]
) -> tuple[Summary, dict[str, dict[str, Breakdown]]]:
    """One activity's total and, for each type of transaction, its breakdown by each dimension."""
    facets = {name: sums_by(question, name, missing=True) for name in dimensions}
    by_type = sums_by(question, "type", missing=True, facet=facets)
    whole, found = _with_summary(question, [f"{{!cache=false}}activity_id:{key}"], {"type": by_type})
    types = grouping.buckets(found.get("type", {}))
    return whole, {code: {name: breakdown(name, types[code][name]) for name in dimensions} for code in types}


def largest_activities(question: Question, start: int, size: int) -> Breakdown:
    """A page of the activities' parts of the total, by key, the largest first."""
    found = asking.facets("flow", selection.valued_rows(question), {"by": grouping.largest(question, size, start)})
    return sums_in(found.get("by", {}))


def of_activities(question: Question, keys: Iterable[str]) -> Breakdown:
    """Each activity's part of the total, if it has one."""
    filters = [*selection.valued_rows(question), "{!terms f=activity_id cache=false}" + ",".join(keys)]
    return sums_in(asking.facets("flow", filters, {"by": sums_by(question, "activity_id")}).get("by", {}))


def _with_summary(question: Question, filters: list[str], facets: Document) -> tuple[Summary, Document]:
    converted = {"type": "query", "q": selection.converted_rows(question), "facet": facets}
    found = asking.facets("flow", filters, summary.facets(question, converted=converted))
    return summary.read(found), found.get("counted", {}).get("converted", {})


def _in_other_sectors(question: Question) -> tuple[Groups, float]:
    """The groups, and the money that has no sector. Solr knows DAC's alone, so these are picked out after the split."""
    with_sector = replace(question, group_by=(*question.group_by, "sector"))
    groups: Groups = defaultdict(float)
    without_sector = 0.0
    for (*key, sector), value in grouping.grouped(with_sector, selection.valued_rows(question)).items():
        if sector in question.filters["sector"]:
            groups[tuple(key)] += value
        elif sector == UNSPECIFIED:
            without_sector += value
    return groups, without_sector
