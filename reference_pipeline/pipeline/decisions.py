"""Curators' decisions on links: records them, and puts them in place of the resolver's answers."""

import unicodedata
from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import FloatField, Q, QuerySet, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Abs, Cast, Coalesce, NullIf

from iaticloud.errors import Refused
from reference_pipeline.models.catalogue import Record
from reference_pipeline.models.curation import Decision
from reference_pipeline.models.pipeline import Resolved, Source
from reference_pipeline.pipeline import ledger
from reference_pipeline.pipeline.identity import is_named, paper_of
from reference_pipeline.reference import Resolution
from reference_pipeline.text.cleaning import without_label

# A link that scores this much needs no review.
SURE = 0.99


class Standing:
    """The decisions that stand for some sources. One holds for its paper in every file that lists the paper."""

    def __init__(self, sources: Collection[Source]) -> None:
        made = Decision.objects.filter(source__in=_of_same_papers(sources)).select_related("source")
        in_order = made.defer("source__classic").order_by("pk")
        self._decisions = {(paper_of(each.source), wording(each.text)): each for each in in_order}

    def applied(self, source: Source, text: str, resolution: Resolution) -> Resolution:
        """Returns the decision on the reference as a resolution or, if there is none, the resolver's own."""
        decision = self._decisions.get((paper_of(source), wording(text))) if self._decisions else None
        return _as_resolution(decision, resolution.evidence) if decision else resolution


def wording(text: str) -> str:
    """Returns a reference's words and numbers, which stay the same when a list is renumbered or wrapped anew."""
    kept = unicodedata.normalize("NFKC", without_label(text)).casefold()
    return " ".join("".join(char if char.isalnum() else " " for char in kept).split()) or text


@transaction.atomic
def decide(reference: Resolved, bibcode: str, curator: str) -> Decision:
    """Records that the reference cites this record or, given "", none. The link changes at once."""
    if bibcode and bibcode != reference.bibcode and not Record.objects.filter(pk=bibcode).exists():
        raise Refused(f"The catalogue has no record {bibcode}.")
    sources = [each.pk for each in _of_same_papers([reference.source]) if paper_of(each) == paper_of(reference.source)]
    ledger.lock(sources)
    decision = Decision.objects.create(
        source=reference.source,
        text=reference.text,
        kind=_kind(reference.bibcode, bibcode),
        bibcode=bibcode,
        previous=reference.bibcode,
        curator=curator,
    )
    decided = wording(reference.text)
    for row in Resolved.objects.filter(source__in=sources, latest=True):
        if wording(row.text) == decided:
            _apply(decision, row)
    ledger.note_changed_links()
    return decision


def doubtful(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Keeps the rows that want a curator's eye, and gives each its `certainty`: 0 where the odds are even."""
    unsure = Q(state=Resolved.State.UNRESOLVED) | Q(state=Resolved.State.RESOLVED, score__lt=SURE)
    confidence = Coalesce(NullIf("score", Value(0.0)), Cast(KT("evidence__confidence"), FloatField()), Value(0.0))
    return undecided(rows.filter(unsure, latest=True)).annotate(certainty=Abs(confidence - 0.5))


def undecided(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Keeps the rows on which no curator has decided."""
    return rows.exclude(evidence__has_key="decision")


def _of_same_papers(sources: Collection[Source]) -> QuerySet[Source]:
    named = {source.bibcode for source in sources if is_named(source)}
    return Source.objects.filter(Q(pk__in=[source.pk for source in sources]) | Q(bibcode__in=named)).defer("classic")


def _kind(before: str, after: str) -> Decision.Kind:
    if after == before:
        return Decision.Kind.CONFIRMED
    return Decision.Kind.CHANGED if after else Decision.Kind.REMOVED


def _apply(decision: Decision, row: Resolved) -> None:
    by_resolver = row.evidence["resolver"] if "decision" in row.evidence else row.evidence
    resolution = _as_resolution(decision, by_resolver)
    row.bibcode, row.score, row.evidence = decision.bibcode, resolution.score, resolution.evidence
    if row.state != Resolved.State.QUEUED:
        row.state = Resolved.State.RESOLVED if decision.bibcode else Resolved.State.UNRESOLVED
    row.save(update_fields=["bibcode", "score", "evidence", "state"])


def _as_resolution(decision: Decision, by_resolver: dict[str, Any]) -> Resolution:
    said = f"{decision.kind} by {decision.curator} on {decision.date:%Y-%m-%d}"
    evidence = {"decision": said, "resolver": by_resolver}
    if decision.bibcode:
        return Resolution(decision.bibcode, 1.0, evidence)
    return Resolution(None, 0.0, evidence | {"reason": "a curator gave it no link"})
