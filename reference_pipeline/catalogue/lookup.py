"""Finds a stored record by what a person would type."""

from django.db.models import Q

from reference_pipeline.models.catalogue import Record
from reference_pipeline.text import identifiers


def by_identifier(name: str) -> Record | None:
    """Returns the record with this id, or else with this DOI, arXiv id or PMID, however it is written."""
    name = name.replace("\0", "").strip()
    if record := Record.objects.filter(pk__in=[name, f"https://openalex.org/{name}"]).order_by("pk").first():
        return record
    found, _ = identifiers.extract(name)
    given = {"doi": found.doi.lower(), "arxiv": found.arxiv, "pmid": name if name.isdigit() else found.pmid}
    conditions = [(field, value) for field, value in given.items() if value]
    if not conditions:
        return None
    return Record.objects.filter(Q(*conditions, _connector=Q.OR)).order_by("pk").first()
