"""Who cites whom. A citing paper counts once for a work, just as its link comes once in the export."""

from collections import Counter
from contextlib import suppress
from typing import Any

from django.db.models import Max

from iaticloud.runs.tracking import Busy
from reference_pipeline.catalogue import loading, lookup
from reference_pipeline.models.curation import Change
from reference_pipeline.models.pipeline import Resolved
from reference_pipeline.pipeline import reports

# With more references than this, a search does not wait for the citations to be counted.
MOST_REFERENCES_COUNTED_AT_ONCE = 200_000


def cited_by(name: str) -> dict[str, Any] | None:
    """Returns the papers that cite a work, named by any of its identifiers; None if the work is not known."""
    record = lookup.by_identifier(name)
    bibcode = record.bibcode if record else name.strip()
    links = reports.links(Resolved.objects.filter(bibcode=bibcode))
    citing = [{"citing": paper, "score": score, "item": item} for paper, _, score, item, *_ in links]
    if not record and not citing:
        return None
    return {"bibcode": bibcode, "count": len(citing), "cited_by": citing}


def recount() -> int:
    """Brings the core's counts up to date if links have changed. Returns how many changed, or raises `Busy`."""
    changes = Change.objects.filter(kind=Change.Kind.LINKS)
    newest = changes.aggregate(newest=Max("pk"))["newest"]
    if newest is None:
        return 0
    with loading.writing("Count citations", wait=False) as tracker:
        counts = Counter(cited for _, cited, *_ in reports.links(Resolved.objects.all()))
        tracker.summary["changed"] = changed = loading.set_citation_counts(counts, tracker)
        changes.filter(pk__lte=newest).delete()
    return changed


def recount_if_quick() -> None:
    """Recounts unless that would hold a search up. The periodic task does it otherwise."""
    if (Resolved.objects.aggregate(newest=Max("pk"))["newest"] or 0) <= MOST_REFERENCES_COUNTED_AT_ONCE:
        with suppress(Busy):
            recount()
