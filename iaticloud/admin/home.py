"""The admin's first page, and the parts of it that the browser refreshes."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.urls import path

from iaticloud import registry
from iaticloud.admin.base import confirmation, may_run_tasks, queue_task
from iaticloud.admin.runs import next_try, progress, took
from iaticloud.models import Run
from iaticloud.runs import tracking
from iaticloud.search import get_solr
from iaticloud.stack import health, heartbeats
from solr import collections

RECENT_RUNS = 8
FIRST_APPS = ("django_celery_beat", "django_celery_results", "iaticloud")


def overview(request: HttpRequest) -> HttpResponse:
    """Shows the admin's first page."""
    actions = registry.declared("actions", "ACTIONS") if may_run_tasks(request) else []
    order = {app: place for place, app in enumerate([*FIRST_APPS, *settings.PRODUCT_APPS])}
    apps = sorted(admin.site.get_app_list(request), key=lambda app: order.get(app["app_label"], len(order)))
    return admin.site.index(request, {"app_list": apps, "actions": actions, **_activity(request), **_cores()})


def activity(request: HttpRequest) -> HttpResponse:
    """Shows the stack's health and the runs, for the overview to refresh."""
    return render(request, "admin/iaticloud/activity.html", _activity(request))


def cores(request: HttpRequest) -> HttpResponse:
    """Shows each core's documents and size, for the overview to refresh."""
    return render(request, "admin/iaticloud/cores.html", _cores())


def act(request: HttpRequest, name: str) -> HttpResponse:
    """Queues the task behind one of the overview's buttons, asking first if the button says so."""
    action = next((each for each in registry.declared("actions", "ACTIONS") if each.name == name), None)
    if action is None:
        raise Http404
    if not may_run_tasks(request):
        raise PermissionDenied
    if request.method != "POST" or (action.ask_first and "confirmed" not in request.POST):
        return confirmation(request, action.label, action.description)
    queue_task(request, action.label, action.task, **action.arguments)
    return redirect("admin:index")


def _activity(request: HttpRequest) -> dict[str, Any]:
    parts = health.parts()
    context: dict[str, Any] = {"parts": {name: health.STATES[up] for name, up in parts.items()}}
    if parts["flower"] and may_run_tasks(request):
        context["flower"] = _flower_address(request)
    if not request.user.has_perm("iaticloud.view_run"):
        return context
    tracking.release_dead()
    return context | {
        "shows_runs": True,
        "retries": [(run, next_try(run)) for run in tracking.awaiting_retry()],
        "current": [progress(run) for run in Run.objects.filter(finished=None)],
        "recent": [(run, took(run)) for run in Run.objects.exclude(finished=None).defer("summary")[:RECENT_RUNS]],
    }


def _flower_address(request: HttpRequest) -> str:
    port = (heartbeats.notes() or {}).get("flower")
    return settings.FLOWER_URL or f"http://{split_domain_port(request.get_host())[0]}:{port}/"


def _cores() -> dict[str, Any]:
    return {"cores": health.promptly(_measure_cores)[0]}


def _measure_cores() -> list[dict[str, Any]]:
    solr = get_solr()
    sizes = collections.sizes(solr)
    return [
        {"core": core, "size": sizes.get(name), "documents": solr.count(name) if name in sizes else None}
        for name, core in registry.cores().items()
    ]


urlpatterns = [
    path("", admin.site.admin_view(overview)),
    path("overview/activity/", admin.site.admin_view(activity), name="overview-activity"),
    path("overview/cores/", admin.site.admin_view(cores), name="overview-cores"),
    path("overview/actions/<slug:name>/", admin.site.admin_view(act), name="overview-action"),
]
