"""An activity's results, with their indicators' baselines, targets and actual values."""

from collections.abc import Sequence
from itertools import groupby

from direct_indexing.explorer.shared.activity_summaries import day_of
from direct_indexing.explorer.shared.display_names import code_name
from direct_indexing.explorer.shared.paging import Page, Pager
from direct_indexing.reading.records import Record, group, narrative
from solr.fields import Document

INDICATOR = "result_indicator"
_PERIOD = f"{INDICATOR}_period"
_PERCENT = "2"


def results_page(record: Record, pager: Pager) -> Page:
    """A page of the results. They are paged by indicator, as one result can hold hundreds."""
    pairs = [(result, each) for result in group(record, "result") for each in group(result, INDICATOR) or [{}]]
    return pager.of("results", pairs, _by_result)


def _by_result(pairs: Sequence[tuple[Record, Record]]) -> list[Document]:
    listed = []
    for _, same in groupby(pairs, key=lambda pair: id(pair[0])):
        results, indicators = zip(*same, strict=True)
        listed.append(
            {
                "title": narrative(results[0], "result_title"),
                "description": narrative(results[0], "result_description"),
                "type": code_name("ResultType", results[0].get("result_type")),
                "indicators": [_indicator(each) for each in indicators if each],
            }
        )
    return listed


def _indicator(indicator: Record) -> Document:
    def measured(owner: Record, name: str) -> list[tuple[str, str]]:
        """Each value with what it is of, such as a year or "female"."""
        found = []
        for member in group(owner, name):
            value = member.get(f"{name}_value", "")
            if indicator.get(f"{INDICATOR}_measure") == _PERCENT and value[-1:].isdigit():
                value += "%"
            dimensions = (each.get(f"{name}_dimension_value") for each in group(member, f"{name}_dimension"))
            about = ", ".join(str(each) for each in (member.get(f"{name}_year"), *dimensions) if each)
            if shown := value or narrative(member, f"{name}_comment"):
                found.append((shown, about))
        return found

    return {
        "title": narrative(indicator, f"{INDICATOR}_title") or narrative(indicator, f"{INDICATOR}_description"),
        "baselines": measured(indicator, f"{INDICATOR}_baseline"),
        "periods": [
            {
                "start": day_of(period.get(f"{_PERIOD}_period_start_iso_date")),
                "end": day_of(period.get(f"{_PERIOD}_period_end_iso_date")),
                "targets": measured(period, f"{_PERIOD}_target"),
                "actuals": measured(period, f"{_PERIOD}_actual"),
            }
            for period in group(indicator, _PERIOD)
        ],
    }
