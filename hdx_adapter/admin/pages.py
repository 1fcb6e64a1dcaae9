"""The admin's own pages and actions for HDX datasets."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import AdminForm
from django.contrib.admin.utils import quote, unquote
from django.contrib.auth.decorators import permission_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from hdx_adapter import tasks
from hdx_adapter.admin import forms
from hdx_adapter.jobs import bulk, registering, storing
from hdx_adapter.jobs.fetching import fetch_quietly
from hdx_adapter.mapping.descriptions import Wish
from hdx_adapter.mapping.packages import typed_tags
from hdx_adapter.models import Dataset
from hdx_adapter.remote.client import WHILE_SOMEONE_WAITS, Hdx
from iaticloud.admin.base import confirmation, report_queued, selection
from iaticloud.errors import Refused
from iaticloud.runs.tracking import Cancelled
from iaticloud.stack import dispatch
from iaticloud.text.counts import counted
from solr.errors import SolrError

# More than this go to a worker.
HANDLED_AT_ONCE = 5
LIST = "admin:hdx_adapter_dataset_changelist"
MAY_REGISTER = "hdx_adapter.add_dataset"
MAY_REFRESH = "hdx_adapter.change_dataset"
MAY_REMOVE = "hdx_adapter.delete_dataset"


@permission_required(MAY_REGISTER, raise_exception=True)
def register(request: HttpRequest) -> HttpResponse:
    """Ask for a package, and register it."""
    form = forms.RegisterForm(request.POST or None)
    if form.is_valid():
        wish = Wish(each_resource=form.cleaned_data["each_resource"])
        try:
            return _outcome(request, registering.register(Hdx(WHILE_SOMEONE_WAITS), form.cleaned_data["package"], wish))
        except Refused as refusal:
            form.add_error("package", str(refusal))
            # "Not Found" may have withdrawn a dataset.
            _publish(request, [])
    return _form_page(request, form, "Register an HDX package", "Register")


@permission_required(MAY_REGISTER, raise_exception=True)
def choose(request: HttpRequest, key: str) -> HttpResponse:
    """Ask which resource a failed dataset should publish, and register that."""
    dataset = get_object_or_404(storing.live(), pk=unquote(key))
    if not dataset.choices:
        return _to("change", dataset)
    form = forms.ChoiceForm(dataset, request.POST or None)
    if form.is_valid():
        resource = form.cleaned_data["resource"]
        if resource == form.EACH:
            resource = ""
        try:
            return _outcome(request, registering.choose(Hdx(WHILE_SOMEONE_WAITS), dataset, resource))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    lead = f"{dataset.short_reason} It is not published until you choose."
    return _form_page(request, form, "Choose a resource", "Register", subtitle=str(dataset), lead=lead)


@permission_required(MAY_REGISTER, raise_exception=True)
def harvest(request: HttpRequest) -> HttpResponse:
    """Ask for search terms, and queue their harvest."""
    form = forms.HarvestForm(request.POST or None)
    if form.is_valid():
        bulk.plan_harvest(*(form.cleaned_data[name] for name in ("search", "filters", "each_resource")))
        terms = {name: form.cleaned_data[name] for name in form.fields}
        _queue(request, "the harvest", tasks.harvest.name, terms)
        return redirect(LIST)
    lead = "Registers every package that matches all the terms you give."
    return _form_page(request, form, "Harvest from HDX", "Harvest", lead=lead)


@permission_required(MAY_REFRESH, raise_exception=True)
def tags(request: HttpRequest, key: str) -> HttpResponse:
    """Edit the keepers' own tags of a dataset."""
    dataset = get_object_or_404(storing.live(), pk=unquote(key))
    form = forms.TagsForm(request.POST or None, initial={"own_tags": ", ".join(dataset.own_tags)})
    if form.is_valid():
        storing.retag(dataset, add=typed_tags(form.cleaned_data["own_tags"]), drop=dataset.own_tags)
        messages.success(request, "Saved the tags.")
        _publish(request, [dataset])
        return _to("change", dataset)
    lead = f"These are added to the tags that it has anyway: {', '.join(dataset.tags) or 'none'}."
    return _form_page(request, form, "Edit own tags", "Save", subtitle=str(dataset), lead=lead)


@permission_required(MAY_REFRESH, raise_exception=True)
@require_POST
def refresh(request: HttpRequest, key: str) -> HttpResponse:
    """Refresh one dataset from HDX, and go back to its page."""
    dataset = storing.live().filter(pk=unquote(key))
    refresh_datasets(request, dataset)
    return _to("change", dataset[0]) if dataset else redirect(LIST)


def refresh_datasets(request: HttpRequest, datasets: QuerySet[Dataset]) -> None:
    """Refresh a few datasets from HDX at once, or leave more to a worker, and say what happened."""
    ids = list(datasets.values_list("pk", flat=True)[: HANDLED_AT_ONCE + 1])
    if len(ids) > HANDLED_AT_ONCE:
        number = counted(storing.ask_again(datasets), "dataset")
        _queue(request, f"the refresh of {number}", tasks.catch_up.name, {"wait": True})
        return
    selected = storing.live().filter(pk__in=ids)
    counts = fetch_quietly(Hdx(WHILE_SOMEONE_WAITS), selected)
    _publish(request, list(selected.all()))
    if postponed := selected.exclude(fault="").first():
        messages.warning(request, f"{postponed.fault} The last good metadata stays, and HDX will be asked again.")
    else:
        changed = counts["new"] + counts["changed"] + counts["withdrawn"]
        messages.success(request, f"Refreshed {counted(len(ids), 'dataset')}: {changed or 'nothing'} changed.")


@admin.action(description="Remove", permissions=["remove"])
def remove(model_admin: Any, request: HttpRequest, datasets: QuerySet[Dataset]) -> HttpResponse | None:
    """Remove the selected datasets for good, after asking."""
    if "confirmed" in request.POST:
        first = list(datasets[:HANDLED_AT_ONCE])
        messages.success(request, f"Removed {counted(storing.remove(datasets), 'dataset')}.")
        _publish(request, first)
        return None
    question = f"Remove {counted(datasets.count(), 'dataset')} from the database and from search?"
    question += " No harvest brings a removed dataset back. Nothing changes on HDX."
    return confirmation(request, "Remove HDX datasets", question, hidden=selection(request))


def _to(page: str, dataset: Dataset) -> HttpResponse:
    return redirect(f"admin:hdx_adapter_dataset_{page}", quote(dataset.pk))


def _queue(request: HttpRequest, work: str, task: str, arguments: dict[str, Any]) -> None:
    try:
        dispatch.queue(task, arguments)
    except dispatch.QueueDown:
        messages.warning(request, f"Redis is down, so {work} is recorded and starts with the next periodic run.")
    else:
        report_queued(request, work)


def _publish(request: HttpRequest, datasets: Sequence[Dataset]) -> None:
    try:
        for error in registering.publish(datasets)[:1]:
            messages.warning(request, error)
    except (SolrError, Cancelled):
        messages.warning(request, "Solr is unavailable. The change is saved, and reaches search once Solr is back.")


def _outcome(request: HttpRequest, datasets: list[Dataset]) -> HttpResponse:
    _publish(request, datasets)
    first = datasets[0]
    published = [dataset for dataset in datasets if dataset.status == Dataset.Status.PUBLISHED]
    if first.fault:
        messages.warning(request, f"{first.fault} The package is recorded, and HDX will be asked again.")
    elif published:
        messages.success(request, f"Published {counted(len(published), 'dataset')}.")
    elif first.choices:
        return _to("choose", first)
    else:
        messages.error(request, first.reason)
    if len(datasets) == 1:
        return _to("change", first)
    return redirect(LIST)


def _form_page(request: HttpRequest, form: Any, title: str, button: str, **more: Any) -> HttpResponse:
    fieldsets: Any = [(None, {"fields": list(form.fields)})]
    context = {"opts": Dataset._meta, "title": title, "button": button, "form": AdminForm(form, fieldsets, {}), **more}
    return TemplateResponse(request, "admin/hdx_adapter/form.html", admin.site.each_context(request) | context)
