"""The few facts by which a list shows an activity."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date

from direct_indexing.money.organisations import organisation_key
from direct_indexing.organisations.names import is_damaged
from direct_indexing.reading.records import Record, narrative
from direct_indexing.search import asking
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names
from solr.fields import Document

FIELDS = (
    "id,iati_identifier,title_narrative_display,reporting_org_ref,reporting_org_narrative,activity_status_code,"
    "activity_date_common_start,activity_date_common_end,any_country_code,any_region_code,"
    "secondary,excluded,doubtful,last_changed"
)


_STANDINGS = {"secondary": "Secondary reporter", "excluded": "Excluded from totals", "doubtful": "Doubtful spending"}


def of(keys: Collection[str]) -> list[Document]:
    """The summaries of the activities with these keys, in order. One that Solr does not hold yet is passed over."""
    return list(from_documents(asking.activities(keys, FIELDS)))


def from_documents(documents: Sequence[Document]) -> Iterator[Document]:
    """Yields the summary of each activity document, which was fetched with FIELDS."""
    names = code_names.names_of("country")
    for document in documents:
        places = (*document.get("any_country_code", ()), *document.get("any_region_code", ()))
        reference = document.get("reporting_org_ref", "")
        publisher = document.get("reporting_org_narrative", [reference])[0]
        publisher_key = organisation_key(reference, publisher)
        if is_damaged(publisher):
            publisher = code_names.names_of("reporting_org").get(publisher_key, publisher)
        yield {
            "key": document["id"],
            "identifier": document["iati_identifier"],
            "title": document.get("title_narrative_display", ""),
            "publisher": publisher,
            "publisher_key": publisher_key,
            "status": CLOSED_LISTS["ActivityStatus"].get(document.get("activity_status_code", ""), ""),
            "start": day_of(document.get("activity_date_common_start")),
            "end": day_of(document.get("activity_date_common_end")),
            "changed": document.get("last_changed", ""),
            "places": [names.get(code, code) for code in places],
            "standings": [label for flag, label in _STANDINGS.items() if document.get(flag)],
        }


def with_values(listed: Sequence[Document], values: Mapping[str, float]) -> list[Document]:
    """The summaries, each with its amount from `values` or None."""
    return [activity | {"value": values.get(activity.get("key", ""))} for activity in listed]


def document_of(link: Record, name: str) -> Document:
    """The title, address and day of a document link. `name` is its element's."""
    return {
        "title": narrative(link, f"{name}_title"),
        "url": link.get(f"{name}_url", ""),
        "day": day_of(link.get(f"{name}_document_date_iso_date")),
    }


def day_of(moment: str | None) -> date | None:
    """The day of a date or time as it is stored."""
    return date.fromisoformat(moment[:10]) if moment else None
