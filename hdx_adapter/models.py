"""HDX datasets, what keepers removed, unfinished harvests, and the rows through which processes take turns."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import models, transaction
from django.utils import timezone

from hdx_adapter.mapping.descriptions import Wish, distinct_tags


class Dataset(models.Model):
    """One resource of an HDX package. These rows are the truth: the core and the gateway are brought in line."""

    class Status(models.TextChoices):
        PUBLISHED = "published"
        FAILED = "failed"
        WITHDRAWN = "withdrawn"
        PENDING = "pending"  # HDX has not answered yet
        REMOVED = "removed"  # kept until the core and the gateway know

    id = models.CharField(max_length=210, primary_key=True)
    package_id = models.CharField(max_length=100, blank=True, db_index=True)
    package_name = models.CharField("package", max_length=100, db_index=True)

    from_gateway = models.BooleanField(default=False)
    wanted_resource = models.TextField(blank=True)
    each_resource = models.BooleanField(default=False)
    requested_name = models.TextField(blank=True)
    user_id = models.TextField(blank=True)
    applications = models.JSONField(default=list, blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING, db_index=True)
    reason = models.TextField(blank=True)
    title = models.TextField(blank=True)
    organisation = models.TextField(blank=True)
    resource_name = models.TextField("resource", blank=True)
    changed = models.DateTimeField("last change", default=timezone.now, db_index=True)
    fault = models.TextField("temporary fault", blank=True)
    retry_until = models.DateTimeField(null=True, blank=True)

    # Each change counts up `revision`. The other two say how far the core and the gateway have followed.
    revision = models.IntegerField(default=0)
    indexed_revision = models.IntegerField(default=0)
    sent_revision = models.IntegerField(default=0)
    sent = models.JSONField(default=dict, blank=True, help_text="A digest of each part that the gateway has taken.")
    gateway_error = models.TextField(blank=True)

    metadata = models.JSONField(default=dict, blank=True)
    tags = models.JSONField(default=list, blank=True)
    own_tags = models.JSONField(default=list, blank=True)  # added by keepers, and left alone by a refresh
    facts = models.JSONField(default=dict, blank=True)
    choices = models.JSONField(default=list, blank=True, help_text="When failed: each usable resource.")

    class Meta:
        verbose_name = "HDX dataset"
        indexes = [
            models.Index(
                fields=["id"], name="hdx_unindexed", condition=~models.Q(indexed_revision=models.F("revision"))
            )
        ]

    def __str__(self) -> str:
        title = self.title or self.package_name
        if self.wanted_resource and self.resource_name:
            return f"{title} ({self.resource_name})"
        return title

    @property
    def wish(self) -> Wish:
        """How this dataset was asked for."""
        applications = tuple(self.applications)
        return Wish(self.wanted_resource, self.each_resource, self.requested_name, self.user_id, applications)

    @property
    def all_tags(self) -> list[str]:
        """The tags that are published: those of the mapping, then the keepers' own."""
        return distinct_tags([*self.tags, *self.own_tags])

    @property
    def short_reason(self) -> str:
        """The first sentence of the reason, which leaves out the list of resources."""
        return "".join(self.reason.partition(". ")[:2]).strip()


class Removal(models.Model):
    """A dataset that a keeper removed. With no `wanted_resource`, it stands for the whole package."""

    package_id = models.CharField(max_length=100, blank=True, db_index=True)
    package_name = models.CharField("package", max_length=100, db_index=True)
    title = models.TextField(blank=True)
    wanted_resource = models.TextField(blank=True)
    resource_name = models.TextField(blank=True)
    removed = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "removed dataset"

    def __str__(self) -> str:
        return self.title or self.package_name


class Harvest(models.Model):
    """A harvest that has not reached its last page. The periodic tasks take it up again."""

    search = models.TextField(blank=True)
    filters = models.TextField(blank=True)
    each_resource = models.BooleanField(default=False)
    attempts = models.IntegerField(default=0)


class Gate(models.Model):
    """A named row through which processes take turns."""

    name = models.CharField(max_length=20, primary_key=True)
    opens = models.FloatField(default=0, help_text="Seconds since 1970.")

    @classmethod
    @contextmanager
    def held(cls, name: str) -> Iterator["Gate"]:
        """A transaction that no other holder of the gate overlaps."""
        with transaction.atomic():
            yield cls.objects.select_for_update().get_or_create(name=name)[0]
