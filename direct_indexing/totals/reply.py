"""Totals that add up, with what was estimated and what was left out."""

from collections import defaultdict
from dataclasses import replace
from math import fsum
from typing import Any

from direct_indexing.ledger.consistent_reads import read_one_state
from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.totals import code_names
from direct_indexing.totals.engine import caveats, grouping, selection
from direct_indexing.totals.engine.caveats import tidy
from direct_indexing.totals.first_use import making_missing_cores
from direct_indexing.totals.question import Question
from solr.fields import Document


@making_missing_cores
def answer(question: Question) -> Document:
    """The reply of /api/v2/totals."""
    return read_one_state(lambda state: _answer(question), caveats.CORES_READ)


def _answer(question: Question) -> Document:
    found = grouping.facets(selection.tagged_rows(question), caveats.facets(question))
    counted = found.get("counted", {})
    total = counted.get("value", 0.0)
    if question.sector_vocabulary != DAC and "sector" in question.filters:
        groups, without_sector = _in_other_sectors(question)
        total = fsum(groups.values())
        found["without_sector"] = {"value": without_sector}
    elif question.group_by:
        groups = grouping.grouped(question, selection.valued_rows(question))
    else:
        groups = {(): total} if counted.get("count") else {}
    return caveats.summary(question, found, total) | {"rows": _rows(question, groups)}


def _in_other_sectors(question: Question) -> tuple[grouping.Groups, float]:
    """The groups, and the money that has no sector. Solr knows DAC's alone, so these are picked out after the split."""
    with_sector = replace(question, group_by=(*question.group_by, "sector"))
    groups: grouping.Groups = defaultdict(float)
    without_sector = 0.0
    for (*key, sector), value in grouping.grouped(with_sector, selection.valued_rows(question)).items():
        if sector in question.filters["sector"]:
            groups[tuple(key)] += value
        elif sector == UNSPECIFIED:
            without_sector += value
    return groups, without_sector


def headings(question: Question) -> list[str]:
    with_names = ((name, f"{name}_name") if name in code_names.NAMED else (name,) for name in question.group_by)
    return [*(heading for pair in with_names for heading in pair), "value"]


def _rows(question: Question, groups: grouping.Groups) -> list[Document]:
    names = {name: code_names.names_of(name) for name in code_names.NAMED.intersection(question.group_by)}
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
