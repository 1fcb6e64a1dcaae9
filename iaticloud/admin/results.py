"""Task results, in words rather than as Celery stores them."""

from typing import Any

from celery import states
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django_celery_results import admin as stock
from django_celery_results.models import GroupResult, TaskResult

from iaticloud.admin import outcomes
from iaticloud.admin.base import badge, facts, link
from iaticloud.models import Run
from iaticloud.runs.tracking import release_dead

admin.site.unregister([TaskResult, GroupResult])
# The model names itself "<Task: id (state)>".
TaskResult.__str__ = outcomes.title


@admin.register(TaskResult)
class TaskResultAdmin(stock.TaskResultAdmin):
    list_display = ("task", "state", "outcome", "date_done")
    list_filter = ("status", "date_done", "periodic_task_name", "task_name")
    date_hierarchy = None
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: TaskResult | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        release_dead()
        return super().changelist_view(request, {"title": "Task results", **(extra_context or {})})

    def get_fieldsets(self, request: HttpRequest, obj: TaskResult | None = None) -> list[Any]:
        delivery = ("task_name", "periodic_task_name", "task_id", "worker", "date_created", "date_started", "date_done")
        fieldsets: list[Any] = [
            (None, {"fields": ("state", "result_in_full", "given", "runs")}),
            ("Delivery", {"fields": delivery}),
        ]
        if obj and obj.traceback and not outcomes.is_expected(obj):
            fieldsets.append(("For a bug report", {"fields": ("trace",), "classes": ("collapse", "unlabelled")}))
        return fieldsets

    @admin.display(ordering="task_name")
    def task(self, result: TaskResult) -> str:
        title = outcomes.title(result)
        if result.periodic_task_name in (None, title):
            return title
        return format_html('{}<div class="quiet">{}</div>', title, result.periodic_task_name)

    @admin.display(ordering="status")
    def state(self, result: TaskResult) -> str:
        return badge(result.status)

    @admin.display(description="Result")
    def outcome(self, result: TaskResult) -> str:
        return Truncator(outcomes.described(result)).chars(200)

    @admin.display(description="Result")
    def result_in_full(self, result: TaskResult) -> str:
        value = outcomes.stored_value(result.result)
        if result.status != states.SUCCESS or not value:
            value = outcomes.described(result)
        return format_html('<div class="field-result">{}</div>', facts(value))

    @admin.display(description="Arguments")
    def given(self, result: TaskResult) -> str:
        positional = outcomes.in_a_line(outcomes.arguments_in(result.task_args) or [])
        named = outcomes.arguments_in(result.task_kwargs)
        if positional and not named:
            return positional
        return format_html("{} {}", positional, facts(named))

    def runs(self, result: TaskResult) -> str:
        theirs = Run.objects.filter(task_id=result.task_id).defer("summary")
        rows = ((link(reverse("admin:iaticloud_run_change", args=[run.pk]), run), badge(run.state)) for run in theirs)
        return format_html_join("", "<div>{} {}</div>", rows) or "none"

    def trace(self, result: TaskResult) -> str:
        return format_html('<pre class="traceback">{}</pre>', result.traceback)
