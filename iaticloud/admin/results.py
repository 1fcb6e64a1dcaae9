import json
from contextlib import suppress

from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator
from django_celery_results import admin as stock
from django_celery_results.models import GroupResult, TaskResult

from iaticloud.admin.base import badge

admin.site.unregister([TaskResult, GroupResult])


@admin.register(TaskResult)
class TaskResultAdmin(stock.TaskResultAdmin):
    list_display = ("task", "state", "date_done", "outcome")
    list_filter = ("status", "date_done", "periodic_task_name", "task_name")
    fieldsets = (
        (None, {"fields": ("task_name", "periodic_task_name", "state", "result", "traceback")}),
        ("Arguments", {"fields": ("task_args", "task_kwargs")}),
        ("Delivery", {"fields": ("task_id", "worker", "date_created", "date_started", "date_done")}),
    )
    date_hierarchy = None
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: TaskResult | None = None) -> bool:
        return False

    @admin.display(ordering="task_name")
    def task(self, result: TaskResult) -> str:
        return result.periodic_task_name or result.task_name or result.task_id

    @admin.display(ordering="status")
    def state(self, result: TaskResult) -> str:
        return badge(result.status)

    @admin.display(description="Result")
    def outcome(self, result: TaskResult) -> str:
        text = result.result or ""
        with suppress(ValueError, LookupError, TypeError):
            failure = json.loads(text)
            text = f"{failure['exc_type']}: {' '.join(failure['exc_message'])}"
        return Truncator(text).chars(200)
