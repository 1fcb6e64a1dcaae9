"""The budgets and documents in an organisation's own file."""

from collections.abc import Iterator

from direct_indexing.explorer.shared.activity_summaries import day_of, document_of
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.ledger import content
from direct_indexing.models import Entry
from direct_indexing.money.organisations import organisation_key
from direct_indexing.reading.records import Record, group, narrative
from direct_indexing.totals import code_names
from solr.fields import Document

# Each element with its heading, and the child that says whom the money is for.
_TABLES = (
    ("total_budget", "Total budgets", ""),
    ("total_expenditure", "Total expenditure", ""),
    ("recipient_country_budget", "Budgets by country", "recipient_country"),
    ("recipient_region_budget", "Budgets by region", "recipient_region"),
    ("recipient_org_budget", "Budgets by organisation", "recipient_org"),
)


def context(references: list[str], pager: Pager) -> Document | None:
    """What the template needs of the latest entry under one of the references, if there is one."""
    identities = [content.identity_of(reference, "organisation") for reference in references]
    entries = Entry.objects.filter(identity__in=identities, duplicate=False, removed=False).order_by("-updated", "key")
    for _, record in content.records(entries.values_list("key", flat=True)[:1]):
        return {
            "tables": [
                (heading, pager.of(name, sorted(_amounts(record, name, recipient), key=_latest_first)))
                for name, heading, recipient in _TABLES
                if group(record, name)
            ],
            "documents": pager.of(
                "documents", [document_of(link, "document_link") for link in group(record, "document_link")]
            ),
        }
    return None


def _amounts(record: Record, name: str, recipient: str) -> Iterator[Document]:
    for member in group(record, name):
        whom = f"{name}_{recipient}"
        reference, code = member.get(f"{whom}_ref", ""), member.get(f"{whom}_code", "")
        yield {
            "start": day_of(member.get(f"{name}_period_start_iso_date")),
            "end": day_of(member.get(f"{name}_period_end_iso_date")),
            "recipient": narrative(member, whom) or code_names.names_of("country").get(code, code) or reference,
            "organisation": organisation_key(reference, narrative(member, whom))
            if recipient == "recipient_org"
            else "",
            "value": member.get(f"{name}_value"),
            "currency": member.get(f"{name}_value_currency", ""),
        }


def _latest_first(row: Document) -> tuple[int, str]:
    return -row["start"].toordinal() if row["start"] else 0, row["recipient"]
