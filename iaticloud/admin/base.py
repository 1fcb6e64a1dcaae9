"""What the admin pages of every app have in common."""

from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from iaticloud.errors import Refused
from iaticloud.stack import dispatch

ITEMS_SHOWN = 200


class ReadOnlyAdmin(admin.ModelAdmin):
    """For rows that only the product writes."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(
            request, {"title": capfirst(self.opts.verbose_name_plural), **(extra_context or {})}
        )

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_run_permission(self, request: HttpRequest) -> bool:
        """Decides who sees the actions that declare `permissions=["run"]`."""
        return may_run_tasks(request)


def may_run_tasks(request: HttpRequest) -> bool:
    """Returns whether the user may queue tasks."""
    return request.user.has_perm(dispatch.PERMISSION)


def queue_task(request: HttpRequest, what: str, task: str, **kwargs: Any) -> bool:
    """Queue a task, and tell the operator whether that worked."""
    try:
        dispatch.queue(task, kwargs)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return False
    report_queued(request, what)
    return True


def report_queued(request: HttpRequest, what: str) -> None:
    """Tells the operator that a task is queued, and where to follow it."""
    home, results = reverse("admin:index"), reverse("admin:django_celery_results_taskresult_changelist")
    text = 'Queued: {}. Follow it in the <a href="{}">overview</a> or the <a href="{}">task results</a>.'
    messages.success(request, format_html(text, what, home, results))


def confirmation(
    request: HttpRequest,
    title: str,
    question: str,
    items: Sequence[object] = (),
    hidden: Iterable[tuple[str, Any]] = (),
) -> TemplateResponse:
    """Returns a page that asks first. Its form posts `hidden` and `confirmed` back to the same address."""
    context = {"title": title, "question": question, "items": items, "hidden": hidden}
    return TemplateResponse(request, "admin/iaticloud/confirm.html", admin.site.each_context(request) | context)


def selection(request: HttpRequest) -> list[tuple[str, str]]:
    """Returns the hidden fields with which a confirmation page repeats a list's action on the same rows."""
    names = ("action", "select_across", ACTION_CHECKBOX_NAME)
    return [(name, value) for name in names for value in request.POST.getlist(name)]


def badge(state: str) -> SafeString:
    """Returns a state as a coloured label."""
    return format_html('<span class="badge {}">{}</span>', state.lower(), state)


def link(address: str, text: object) -> SafeString:
    """Returns a link, with both parts escaped."""
    return format_html('<a href="{}">{}</a>', address, text)


def list_address(model: type[Model], **filters: object) -> str:
    """Returns the address of a model's list in the admin, with these filters."""
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist") + "?" + urlencode(filters)


def number_column(name: str) -> Callable[[Any], str]:
    """Returns a sortable column with thousands separators."""

    def column(row: Any) -> str:
        return f"{getattr(row, name):,}"

    column.__name__ = name
    return admin.display(column, ordering=name)


def facts(value: Any) -> str:
    """Returns a JSON value as tables within tables."""
    if isinstance(value, dict) and value:
        rows = format_html_join("", "<tr><th>{}</th> <td>{}</td></tr>", ((name, facts(value[name])) for name in value))
        return format_html('<table class="facts">{}</table>', rows)
    if isinstance(value, list) and value:
        return format_html_join("", "<div>{}</div>", ((facts(item),) for item in shortened(value, ITEMS_SHOWN)))
    return in_words(value)


def in_words(value: Any) -> str:
    """Returns a single or empty JSON value, as people write it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if value in ({}, [], None):
        return "none"
    return str(value)


def shortened(items: list[Any], limit: int) -> list[Any]:
    """Returns the first items, followed by a count of the rest."""
    return [*items[:limit], f"and {len(items) - limit:,} more"] if len(items) > limit else items


def duration(span: timedelta) -> str:
    """Returns a span of time in its two largest units, such as `3 min 5 s`."""
    minutes, seconds = divmod(max(0, round(span.total_seconds())), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    if minutes:
        return f"{minutes} min {seconds} s"
    return f"{seconds} s"
