"""The periodic tasks that apps declare in `<app>/schedules.py` as `SCHEDULES`."""

import json
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask

from iaticloud import registry
from iaticloud.models import SeededSchedule


@dataclass(frozen=True)
class Schedule:
    """With no `cron` the task is manual: a disabled one-off, which runs once whenever an operator enables it."""

    name: str
    task: str
    description: str
    cron: str = ""  # minute, hour, day of month, month, day of week, in UTC
    enabled: bool = True
    arguments: dict[str, Any] = field(default_factory=dict)


OWN = [Schedule("celery.backend_cleanup", "celery.backend_cleanup", "Deletes old task results.", "0 4 * * *")]


@transaction.atomic
def seed() -> None:
    """Each task is created once, ever, so that an operator's edits, renames and deletions survive restarts."""
    seeded = set(SeededSchedule.objects.values_list("name", flat=True))
    for schedule in [*OWN, *registry.declared("schedules", "SCHEDULES")]:
        if schedule.name not in seeded:
            SeededSchedule.objects.create(name=schedule.name)
            PeriodicTask.objects.get_or_create(name=schedule.name, defaults=_columns(schedule))


def _columns(schedule: Schedule) -> dict[str, Any]:
    columns = {"task": schedule.task, "description": schedule.description, "kwargs": json.dumps(schedule.arguments)}
    if not schedule.cron:
        every_second = IntervalSchedule.objects.get_or_create(every=1, period=IntervalSchedule.SECONDS)[0]
        return columns | {"interval": every_second, "one_off": True, "enabled": False}
    parts = ("minute", "hour", "day_of_month", "month_of_year", "day_of_week")
    crontab = CrontabSchedule.objects.get_or_create(**dict(zip(parts, schedule.cron.split(), strict=True)))[0]
    return columns | {"crontab": crontab, "enabled": schedule.enabled}
