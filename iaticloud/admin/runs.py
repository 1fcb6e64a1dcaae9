from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator

from iaticloud.admin import outcomes
from iaticloud.admin.base import ReadOnlyAdmin, badge, duration, facts
from iaticloud.models import Run
from iaticloud.runs.tracking import RETRY_LOST_AFTER, release_dead


def took(run: Run) -> str:
    """Returns how long the run took, or has taken so far."""
    return duration((run.finished or timezone.now()) - run.started)


def next_try(run: Run) -> str:
    """Returns a sentence on when the run's task will try again, or nothing if it will not."""
    if run.retry_at is None or run.retry_at < timezone.now() - RETRY_LOST_AFTER:
        return ""
    if run.retry_at <= timezone.now():
        return "It will try again as soon as a worker takes it."
    return f"It will try again in {duration(run.retry_at - timezone.now())}."


def progress(run: Run) -> dict[str, Any]:
    """Returns what progress.html shows of a run."""
    left = run.time_left
    percent = min(100, 100 * run.done // run.total) if run.total else None
    return {"run": run, "percent": percent, "took": took(run), "left": left and duration(left)}


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "outcome", "started", "time_taken", "reason")
    list_filter = ("state", "kind", "started")
    search_fields = ("kind", "error")
    fields = ("kind", "outcome", "started", "finished", "time_taken", "given", "error", "result", "host", "process")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        release_dead()
        return super().changelist_view(request, extra_context)

    @admin.display(description="State", ordering="state")
    def outcome(self, run: Run) -> str:
        if run.finished:
            return format_html("{} {}", badge(run.state), next_try(run))
        return render_to_string("admin/iaticloud/progress.html", {"each": progress(run)})

    @admin.display(description="Took")
    def time_taken(self, run: Run) -> str:
        return took(run)

    @admin.display(description="Result")
    def reason(self, run: Run) -> str:
        return Truncator(run.error or outcomes.in_a_line(run.summary)).chars(160)

    @admin.display(description="Arguments")
    def given(self, run: Run) -> str:
        return facts(run.arguments)

    @admin.display(description="Summary")
    def result(self, run: Run) -> str:
        return facts(run.summary)
