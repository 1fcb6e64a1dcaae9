from django.db import models
from django.utils import timezone

from reference_pipeline.models.pipeline import Source


class Decision(models.Model):
    """What a curator said that a reference cites. Of several on one reference, the newest stands."""

    class Kind(models.TextChoices):
        CONFIRMED = "confirmed"
        CHANGED = "changed"
        REMOVED = "removed"

    source = models.ForeignKey(Source, models.CASCADE, related_name="decisions", verbose_name="citing paper")
    text = models.TextField("reference", help_text="It is known by its text, since its place in the list may change.")
    kind = models.CharField("decision", max_length=10, choices=Kind)
    bibcode = models.CharField("cited work", max_length=200, blank=True)
    previous = models.CharField("link before", max_length=200, blank=True)
    curator = models.CharField(max_length=150)
    date = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "link decision"

    def __str__(self) -> str:
        return f"Decision {self.pk}"


class Change(models.Model):
    """A change whose consequences are still to be drawn. It is deleted once they have been."""

    class Kind(models.TextChoices):
        RECORDS = "records"  # unresolved references may match these records
        JOURNALS = "journals"  # or any record, by a journal's new name
        LINKS = "links"  # the counts of citations are out of date

    kind = models.CharField(max_length=10, choices=Kind)
    bibcodes = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.kind
