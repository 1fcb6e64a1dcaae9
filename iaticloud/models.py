from datetime import timedelta

from django.db import models
from django.utils import timezone


class Run(models.Model):
    """One long job, whether a command or a task started it."""

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        INTERRUPTED = "interrupted"

    kind = models.CharField(max_length=100)
    area = models.CharField(max_length=40, blank=True, db_index=True, help_text="The lock that the job takes.")
    task = models.CharField(max_length=200, blank=True, help_text="Given the arguments, it does the job again.")
    arguments = models.JSONField(default=dict, blank=True)
    task_id = models.CharField(max_length=255, blank=True, db_index=True, help_text="Of the task that did this run.")
    retry_at = models.DateTimeField(null=True, blank=True, help_text="When that task will try again, until it has.")
    state = models.CharField(max_length=12, choices=State, default=State.RUNNING)
    lock = models.CharField(max_length=40, null=True, unique=True, help_text="Held while the job works.")
    host = models.CharField(max_length=255)
    process = models.IntegerField()
    started = models.DateTimeField(default=timezone.now)
    heartbeat = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True, blank=True)
    phase = models.CharField(max_length=100, blank=True)
    phase_started = models.DateTimeField(default=timezone.now)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    summary = models.JSONField(default=dict, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.kind} (run {self.pk})"

    @property
    def time_left(self) -> timedelta | None:
        """Of the current phase, at its pace so far."""
        if self.state != self.State.RUNNING or not 0 < self.done <= self.total:
            return None
        return (timezone.now() - self.phase_started) * ((self.total - self.done) / self.done)


class CancelledTask(models.Model):
    """A task that may start no more runs. Workers forget what was revoked when they restart, and this does not."""

    task_id = models.CharField(max_length=255, primary_key=True)
    cancelled = models.DateTimeField(default=timezone.now)


class SeededSchedule(models.Model):
    """A periodic task that has been created once already."""

    name = models.CharField(max_length=200, primary_key=True)


class Step(models.Model):
    """A piece of a run, for a Celery worker. The database tracks it, because the broker may lose or repeat it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DELAYED = "delayed"  # by an outage
        DONE = "done"
        FAILED = "failed"

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps")
    function = models.CharField(max_length=200)
    payload = models.JSONField()
    result = models.JSONField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.IntegerField(default=0)
    task_id = models.CharField(max_length=255, blank=True, help_text="Of the delivery that claimed it.")
    error = models.TextField(blank=True)
    host = models.CharField(max_length=255, blank=True)
    process = models.IntegerField(default=0)
    heartbeat = models.DateTimeField(default=timezone.now)
