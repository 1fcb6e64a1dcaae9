"""Periodic tasks: the stock pages, made to check arguments and to tell the truth about the last run."""

from collections.abc import Callable

from django.contrib import admin, messages
from django.db import connection
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.formats import localize
from django.utils.html import format_html, format_html_join
from django_celery_beat import admin as stock
from django_celery_beat.models import PeriodicTask, SolarSchedule
from django_celery_results.models import TaskResult

from iaticloud.admin import outcomes
from iaticloud.admin.base import badge, link, report_queued
from iaticloud.admin.periodic_form import PeriodicTaskForm, refuse_every_second
from iaticloud.errors import Refused
from iaticloud.stack import arguments, dispatch

admin.site.unregister([PeriodicTask, SolarSchedule])
# The model names itself with its interval, and a manual task does not run "every second".
PeriodicTask.__str__ = lambda periodic: periodic.name


@admin.register(PeriodicTask)
class PeriodicTaskAdmin(stock.PeriodicTaskAdmin):
    form = PeriodicTaskForm
    change_form_template = None
    date_hierarchy = None
    ordering = ("name",)
    save_on_top = True
    list_display = ("name", "enabled", "when", "last_run", "does")
    list_filter = ["enabled", "one_off"]
    actions = ("run_tasks", "enable_tasks", "disable_tasks")
    readonly_fields = ("last_run", "accepts")
    fieldsets = (
        (None, {"fields": ("name", "task", "description", "enabled", "runs_when_shown", "last_run")}),
        ("Arguments", {"fields": ("accepts", "kwargs", "args")}),
        ("Schedule", {"fields": ("one_off", "interval", "crontab", "clocked", "start_time")}),
        (
            "Execution options",
            {"fields": ("expires", "expire_seconds", "queue", "priority", "headers"), "classes": ("collapse",)},
        ),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[PeriodicTask]:
        # The task's own `last_run_at` is blanked whenever it is saved disabled, and says nothing of the outcome.
        latest = TaskResult.objects.filter(periodic_task_name=OuterRef("name")).order_by("-pk").values("pk")[:1]
        return super().get_queryset(request).annotate(latest_result=Subquery(latest))

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> PeriodicTask | None:
        periodic = super().get_object(request, object_id, from_field)
        if periodic and request.method == "POST" and connection.in_atomic_block:
            # Beat must not fire the task between the form's look at it and the save.
            periodic.refresh_from_db(from_queryset=PeriodicTask.objects.select_for_update())
        return periodic

    def save_model(self, request: HttpRequest, obj: PeriodicTask, form: PeriodicTaskForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        for notice in form.notices:
            messages.warning(request, notice)

    @admin.display(description="Description")
    def does(self, periodic: PeriodicTask) -> str:
        label = outcomes.button_label(periodic.task, outcomes.arguments_in(periodic.kwargs))
        if not label:
            return periodic.description
        return format_html("<strong>{}.</strong> {}", label, periodic.description)

    @admin.display(description="Schedule")
    def when(self, periodic: PeriodicTask) -> str:
        schedule = periodic.crontab.human_readable if periodic.crontab else str(periodic.scheduler)
        if not periodic.one_off:
            return schedule
        at_once = periodic.interval and periodic.schedule.seconds <= 1 and not periodic.start_time
        return "Once, when enabled" if at_once else f"Once only: {schedule}"

    @admin.display(description="Last run")
    def last_run(self, periodic: PeriodicTask) -> str:
        result = TaskResult.objects.filter(pk=getattr(periodic, "latest_result", None)).first()
        if periodic.last_run_at and (result is None or result.date_created < periodic.last_run_at):
            # The task is still queued, or it keeps no result.
            return f"Sent {localize(periodic.last_run_at)}"
        if result is None:
            return "None on record"
        address = reverse("admin:django_celery_results_taskresult_change", args=[result.pk])
        return format_html("{} {}", badge(result.status), link(address, localize(result.date_done)))

    @admin.display(description="Accepts")
    def accepts(self, periodic: PeriodicTask) -> str:
        if periodic.task not in dispatch.tasks():
            return "Choose a task and save it disabled, to see its arguments here."
        parameters = arguments.described(dispatch.task_named(periodic.task).run)
        return format_html_join("", "<div><code>{}</code>: {} ({})</div>", parameters) or "No arguments."

    @admin.action(description="Run selected tasks", permissions=["change"])
    def run_tasks(self, request: HttpRequest, queryset: QuerySet[PeriodicTask]) -> None:
        def run(periodic: PeriodicTask) -> None:
            dispatch.queue_periodic(periodic)
            report_queued(request, periodic.name)

        _for_each(request, queryset, run)

    @admin.action(description="Enable selected tasks", permissions=["change"])
    def enable_tasks(self, request: HttpRequest, queryset: QuerySet[PeriodicTask]) -> None:
        def enable(periodic: PeriodicTask) -> None:
            dispatch.checked(periodic)
            refuse_every_second(periodic.interval, periodic.one_off)
            periodic.enabled = True
            periodic.save(update_fields=["enabled", "date_changed"])
            messages.success(request, f"Enabled: {periodic.name}.")

        _for_each(request, queryset, enable)

    @admin.action(description="Disable selected tasks", permissions=["change"])
    def disable_tasks(self, request: HttpRequest, queryset: QuerySet[PeriodicTask]) -> None:
        super().disable_tasks(request, queryset)


def _for_each(request: HttpRequest, queryset: QuerySet[PeriodicTask], act: Callable[[PeriodicTask], None]) -> None:
    for periodic in queryset:
        try:
            act(periodic)
        except Refused as refusal:
            messages.error(request, f"{periodic.name}: {refusal}")
