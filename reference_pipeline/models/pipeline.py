from django.db import models
from django.utils import timezone


class Source(models.Model):
    """One citing paper in one file."""

    filename = models.TextField()
    key = models.CharField(max_length=255, help_text="The citing bibcode that the file gives, or else the file's name.")
    bibcode = models.CharField("citing paper", max_length=255, db_index=True)
    doi = models.TextField("DOI", blank=True, help_text="Set until the catalogue has supplied the paper's bibcode.")
    parser = models.CharField(max_length=40, blank=True)
    modified = models.DateTimeField("file modified", null=True)
    digest = models.CharField(max_length=64, db_default="", db_index=True, help_text="Tells a moved file.")
    total = models.IntegerField("references", default=0)
    problem = models.TextField(blank=True, help_text="Why the file could not be read the last time.")
    classic_filename = models.TextField(blank=True)
    classic = models.JSONField(default=list, help_text="The flag, bibcode and text of each line of the classic file.")

    class Meta:
        verbose_name = "reference source"
        constraints = [models.UniqueConstraint(fields=["filename", "key"], name="one_source_for_a_paper_in_a_file")]

    def __str__(self) -> str:
        return self.bibcode


class History(models.Model):
    """One run over a source's references, or over some of them."""

    class Status(models.TextChoices):
        INITIAL = "initial"
        RETRY = "retry"
        FAILED = "failed"

    source = models.ForeignKey(Source, models.CASCADE, related_name="runs")
    status = models.CharField(max_length=10, choices=Status)
    date = models.DateTimeField(default=timezone.now, db_index=True)
    source_modified = models.DateTimeField("file modified", null=True)
    total = models.IntegerField("references", default=0)
    answered = models.IntegerField(default=0)
    resolved = models.IntegerField(default=0)
    problem = models.TextField(blank=True)

    class Meta:
        verbose_name = "reference run"

    def __str__(self) -> str:
        return f"Run {self.pk}"


class Resolved(models.Model):
    """One cited work in one run. While it is queued, it keeps the link that the run before gave it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RESOLVED = "resolved"
        UNRESOLVED = "unresolved"
        FAILED = "failed"  # the resolver broke on it
        SUPERSEDED = "superseded"  # a newer run began before it was answered

    history = models.ForeignKey(History, models.CASCADE, related_name="references", verbose_name="run")
    source = models.ForeignKey(Source, models.CASCADE, related_name="references")
    item = models.IntegerField(help_text="Its place in the paper's list, from 1.")
    part = models.IntegerField(default=1, help_text="Its place among the works of an entry that cites several.")
    latest = models.BooleanField(default=True)
    text = models.TextField("reference")
    raw = models.TextField("as in the file", blank=True)
    fields = models.JSONField(default=dict, help_text="The parts that the file marks up.")
    stated = models.TextField("bibcode in the file", blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    bibcode = models.CharField("cited work", max_length=200, blank=True)
    score = models.FloatField(null=True)
    evidence = models.JSONField(default=dict)

    class Meta:
        verbose_name = "reference"
        indexes = [
            models.Index(fields=["id"], condition=models.Q(state="queued"), name="queued_references"),
            models.Index(fields=["bibcode"], condition=models.Q(latest=True), name="citing_references"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["source", "item", "part"], condition=models.Q(latest=True), name="one_latest_result"
            )
        ]

    def __str__(self) -> str:
        return f"H{self.history_id}I{self.item}"


class Compare(models.Model):
    """What ADS's classic resolver made of a reference, beside our result."""

    class State(models.TextChoices):
        MATCH = "MATCH", "MATCH: the same link"
        DIFF = "DIFF", "DIFF: different links"
        MISS = "MISS", "MISS: only classic resolved it"
        NEW = "NEW", "NEW: only we resolved it"
        NONE = "NONE", "NONE: neither resolved it"
        NEWU = "NEWU", "NEWU: we resolved it, classic guessed"
        UNVER = "UNVER", "UNVER: we did not, classic guessed"

    reference = models.OneToOneField(Resolved, models.CASCADE, primary_key=True, related_name="compare")
    bibcode = models.CharField(max_length=19, blank=True)
    score = models.IntegerField()
    state = models.CharField("comparison with classic", max_length=5, choices=State)

    def __str__(self) -> str:
        return self.state


class DoubtfulReference(Resolved):
    """A reference as the review queue shows it."""

    class Meta:
        proxy = True
        verbose_name = "reference to review"
        verbose_name_plural = "review queue"
        default_permissions = ()
