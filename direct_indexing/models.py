"""The ledger: what has been read, and what Solr should hold. Solr can always be rebuilt from it."""

from django.db import models
from django.db.models import Q
from django.utils import timezone


class Publisher(models.Model):
    """An organisation that publishes IATI files, under its short name in the registry."""

    name = models.CharField("short name", max_length=255, unique=True)
    uid = models.CharField("id", max_length=100)
    iati_id = models.CharField("IATI identifier", max_length=255, blank=True)
    metadata = models.JSONField(default=dict, blank=True)
    listed = models.BooleanField(default=False, help_text="Whether the feed lists this publisher.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        return self.metadata.get("title") or self.name


class Dataset(models.Model):
    """One IATI file: where it comes from, how its latest load went, and what its last good load held."""

    class Origin(models.TextChoices):
        FEED = "feed"
        LOCAL = "local"
        CUSTOM = "custom"
        PUSHED = "pushed"  # by a publishing tool, until the feed lists it

    class Status(models.TextChoices):
        WAITING = "waiting"
        INDEXED = "indexed"
        REFUSED = "refused"  # the file is not readable IATI XML
        FAILED = "failed"  # the file could not be had
        CLEARED = "cleared"  # out of the cores until the next update
        REMOVED = "removed"  # deleted once Solr has dropped its documents

    COUNTS = ("activities", "transactions", "budgets", "results", "organisations", "duplicates", "problems")

    uid = models.CharField("id", max_length=100, unique=True)
    publisher = models.ForeignKey(Publisher, models.PROTECT, related_name="datasets")
    name = models.CharField(max_length=255, db_index=True)
    origin = models.CharField(max_length=10, choices=Origin)
    source_url = models.TextField("source URL", blank=True)
    download_url = models.TextField("download URL", blank=True, help_text="The feed's cached copy.")
    override_url = models.URLField(
        "override URL", max_length=2000, blank=True, help_text="Fetched instead of the feed's copy, until you clear it."
    )
    found_at = models.TextField(blank=True, db_default="", help_text="The path of a file that was indexed by hand.")
    metadata = models.JSONField(default=dict, blank=True)
    listed_hash = models.CharField(max_length=100, blank=True, help_text="The feed's hash of the last file read.")
    created = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    error = models.TextField(blank=True)
    pending = models.BooleanField(default=True, help_text="Whether the dataset core is behind.")

    # The last good file.
    loaded = models.DateTimeField("last good load", null=True, blank=True)
    stored_file = models.CharField(max_length=255, blank=True)
    file_hash = models.CharField(max_length=40, blank=True)
    reader_version = models.IntegerField(default=0)
    size = models.BigIntegerField(default=0)
    kind = models.CharField(max_length=12, blank=True)
    version = models.CharField(max_length=20, blank=True)
    generated = models.CharField(max_length=40, blank=True)

    activities = models.IntegerField(default=0)
    transactions = models.IntegerField(default=0)
    budgets = models.IntegerField(default=0)
    results = models.IntegerField(default=0)
    organisations = models.IntegerField(default=0)
    duplicates = models.IntegerField(default=0, help_text="Copies here that lost to another with their identifier.")
    problems = models.IntegerField(default=0)

    # The latest validation: its status and the number of findings of each severity. See `ValidationReport`.
    validation = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return f"{self.publisher.name}/{self.name}"


class Entry(models.Model):
    """One activity or organisation of one dataset. Its key is its document's id."""

    key = models.CharField(max_length=18, primary_key=True)
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="entries")
    kind = models.CharField(max_length=12)
    identifier = models.TextField()
    identity = models.CharField(max_length=210, db_index=True, help_text="What copies have in common.")
    line = models.IntegerField()
    size = models.IntegerField()
    content_hash = models.CharField(max_length=40)
    secondary = models.BooleanField()  # as published; `is_secondary` also heeds the list of republishers
    reporter = models.TextField()
    updated = models.CharField(max_length=30)
    transactions = models.IntegerField()
    budgets = models.IntegerField()
    results = models.IntegerField()

    duplicate = models.BooleanField(db_default=False)
    republished = models.BooleanField(db_default=False, help_text="Whether a listed republisher published it.")
    excluded = models.BooleanField(db_default=False, help_text="Whether an operator has taken it out of totals.")
    removed = models.BooleanField(db_default=False, help_text="Deleted once Solr has dropped its documents.")
    pending = models.BooleanField(db_default=True, help_text="Whether Solr is behind.")
    sent = models.BooleanField(db_default=False, help_text="Whether Solr may hold documents of it.")
    flows = models.IntegerField(db_default=0)
    rates_used = models.TextField(db_default="")
    doubtful_spending = models.FloatField(db_default=0, help_text="In USD, if it is far above all that was planned.")

    class Meta:
        indexes = [
            models.Index(fields=["dataset"], condition=Q(pending=True), name="entry_pending"),
            models.Index(fields=["identity"], condition=Q(duplicate=True), name="entry_duplicate"),
            models.Index(fields=["doubtful_spending"], condition=Q(doubtful_spending__gt=0), name="entry_doubtful"),
        ]

    def __str__(self) -> str:
        return self.identifier

    @property
    def is_secondary(self) -> bool:
        """Whether it repeats another organisation's data, by its own mark or by the list of republishers."""
        return self.secondary or self.republished


class DoubtfulActivity(Entry):
    """The entries with doubtful spending, as the admin lists them."""

    class Meta:
        proxy = True
        verbose_name_plural = "doubtful activities"


class Republisher(models.Model):
    """A publisher that repeats other organisations' data. All its activities count as a secondary reporter's."""

    reference = models.CharField(
        max_length=255,
        unique=True,
        help_text="Its organisation identifier, such as XM-OCHA-FTS, or its short name as a publisher.",
    )
    name = models.CharField(max_length=255, blank=True)

    class Meta:
        ordering = ["reference"]

    def __str__(self) -> str:
        return self.reference


class Exclusion(models.Model):
    """An operator's decision to leave an activity out of totals. It outlives any change to the activity's file."""

    identifier = models.TextField("activity identifier")
    reason = models.TextField(help_text="The public sees this, with every total that the activity is left out of.")
    created = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = "excluded activity"
        verbose_name_plural = "excluded activities"

    def __str__(self) -> str:
        return self.identifier


class OrganisationClaims(models.Model):
    """What one dataset says about who organisations are."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, primary_key=True)
    stamp = models.BigIntegerField(db_index=True, help_text="Random, and new whenever the claims change.")
    claims = models.TextField(help_text="A JSON list of `organisations.claims.Claim`.")


class FileOutline(models.Model):
    """The digest of each activity's bytes in a large file, so that its next version need not be parsed whole."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, primary_key=True)
    passages = models.TextField(help_text="The JSON of a `reading.skimming.Outline`.")


class OrganisationDecision(models.Model):
    """An operator's decision to merge one organisation into another, or to keep a reference or name apart."""

    key = models.CharField("reference or name", max_length=300, unique=True)
    into = models.CharField("merge into", max_length=300, blank=True)
    reason = models.TextField(blank=True, help_text="For your own records.")
    created = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name = "organisation merge or split"
        verbose_name_plural = "organisation merges and splits"

    def __str__(self) -> str:
        return self.key


class Content(models.Model):
    """An entry as published and as read, both compressed. Apart from the entry, so that scans stay quick."""

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True)
    xml = models.BinaryField()
    record = models.BinaryField()


class Link(models.Model):
    """A parent and a child, by identity, as one entry declares them."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="links")
    parent = models.CharField(max_length=210, db_index=True)
    child = models.CharField(max_length=210, db_index=True)


class FundingLink(models.Model):
    """A paying and a receiving activity, by identity, as the transactions of one of them declare."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="funding_links")
    payer = models.CharField(max_length=210, db_index=True)
    receiver = models.CharField(max_length=210, db_index=True)
    reporter = models.TextField(help_text="The key of the organisation that reports the entry.")


class Problem(models.Model):
    """Something in a file that was repaired, left out or refused, and what was done about it."""

    class Stage(models.TextChoices):
        """Each stage replaces its own problems, and no others."""

        ATTEMPT = "attempt"  # why the latest file was not loaded
        FILE = "file"
        RECORD = "record"
        DUPLICATES = "election", "Election"  # which copy of an identifier counts
        WRITING = "writing"

    COLUMNS = ("dataset_id", "entry_id", "activity", "stage", "kind", "line", "field", "text", "action")

    dataset = models.ForeignKey(Dataset, models.CASCADE, db_index=False)
    entry = models.ForeignKey(Entry, models.CASCADE, null=True, blank=True)
    activity = models.TextField(blank=True)
    stage = models.CharField(max_length=10, choices=Stage)
    kind = models.CharField(max_length=40, db_index=True)
    line = models.IntegerField(null=True, blank=True)
    field = models.TextField(blank=True)
    text = models.TextField("as published", blank=True)
    action = models.TextField("what was done")

    class Meta:
        indexes = [
            models.Index(fields=["dataset", "kind", "line"], name="problem_by_dataset"),
            models.Index(fields=["stage"], condition=Q(stage="election"), name="problem_election"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} on line {self.line}"


class ValidationReport(models.Model):
    """What validating a dataset's stored file found."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, primary_key=True, related_name="validation_report")
    file_hash = models.CharField(max_length=40)
    checks_version = models.CharField(max_length=100, help_text="Changes with the checks and the lists they use.")
    made = models.DateTimeField(default=timezone.now)
    kinds = models.JSONField(default=list, help_text="The findings by id, each with its count and examples.")
    report = models.BinaryField(help_text="In the official Validator's form, as compressed JSON.")


class PushToken(models.Model):
    """A publishing tool's right to push files and to read drafts. Only a hash of the token is kept."""

    label = models.CharField(max_length=255, help_text="Who holds it, for your own records.")
    publisher = models.CharField(max_length=255, blank=True, help_text="The short name of the one publisher it serves.")
    all_publishers = models.BooleanField(default=False, help_text="It may replace or drop any publisher's data.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)
    revoked = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.label


class Draft(models.Model):
    """A file that a publisher previews in the draft cores. No table of the ledger refers to it, or it to one."""

    uid = models.CharField("id", max_length=100, unique=True)
    publisher = models.CharField(max_length=255)
    name = models.CharField(max_length=255)
    stored_file = models.CharField(max_length=255, blank=True)
    document = models.JSONField(default=dict, help_text="What the draft dataset core shows of it.")
    expires = models.DateTimeField()
    pending = models.BooleanField(default=True, help_text="Whether the draft cores are behind.")

    def __str__(self) -> str:
        return f"{self.publisher}/{self.name}"


class PushReceipt(models.Model):
    """A push or drop that was carried out. One that was asked for earlier, and arrives later, must not undo it."""

    is_draft = models.BooleanField()
    uid = models.TextField()
    publisher = models.TextField()
    name = models.TextField()
    asked = models.FloatField(db_index=True, help_text="When the request came, in seconds since 1970.")


class ActivityVersion(models.Model):
    """What an activity's winning copy was when its last change was noted. It outlives the entry."""

    identity = models.CharField(max_length=210, primary_key=True)
    identifier = models.TextField()
    digest = models.CharField(max_length=40)
    changed = models.CharField(max_length=20, help_text="In UTC, as Solr writes a time.")


class ActivityChange(models.Model):
    """A line of the public list of changes. Its id is its place in that list."""

    class Kind(models.TextChoices):
        ADDED = "added"
        CHANGED = "changed"
        REMOVED = "removed"

    identifier = models.TextField()
    kind = models.CharField(max_length=7, choices=Kind)
    published = models.DateTimeField(null=True, db_index=True, help_text="Empty until the cores show it.")


class Codelist(models.Model):
    """The imported names of one list's codes."""

    name = models.CharField(max_length=100, primary_key=True)
    codes = models.JSONField()

    def __str__(self) -> str:
        return self.name


class Marker(models.Model):
    """The version of something outside the ledger that the entries were last checked against."""

    name = models.CharField(max_length=40, primary_key=True)
    value = models.TextField()


class FlowFile(models.Model):
    """One table of one shard of the flows, as Parquet. Totals are added up from the published ones."""

    class Stage(models.TextChoices):
        WRITTEN = "written"  # rows of one batch of entries, not yet as Parquet
        MERGED = "merged"  # a whole shard, which waits for its update to be published
        PUBLISHED = "published"

    stage = models.CharField(max_length=10, choices=Stage)
    shard = models.IntegerField()
    table = models.CharField(max_length=20)
    layout = models.IntegerField()
    batch = models.CharField(max_length=50, blank=True)
    rows = models.IntegerField()
    digest = models.CharField(max_length=40)
    # Last, so that SQLite reads the other columns without passing over it.
    content = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["stage", "shard"], name="flow_file_stage")]
