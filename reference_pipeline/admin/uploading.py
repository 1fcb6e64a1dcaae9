"""The pages that take a catalogue or a reference file."""

import secrets
from contextlib import suppress

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.helpers import AdminForm
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from iaticloud.admin.base import list_address, queue_task
from iaticloud.errors import Refused
from iaticloud.outages import EXPECTED_FAILURES
from iaticloud.text.counts import counted
from reference_pipeline.catalogue.files import FORMATS
from reference_pipeline.models.catalogue import Record
from reference_pipeline.models.pipeline import Source


class CatalogueForm(forms.Form):
    file = forms.FileField(help_text=f"{FORMATS}; gzipped or not. A record replaces the one with the same id.")


class ReferenceFileForm(forms.Form):
    file = forms.FileField(help_text="A paper or its reference list: PDF, Word, text, TeX, HTML, XML, RIS or BibTeX.")
    replace = forms.BooleanField(
        label="This is a new version of the upload with the same name",
        required=False,
        help_text="Decisions on the references that have not changed are kept.",
    )

    def clean_file(self) -> UploadedFile:
        upload = self.cleaned_data["file"]
        if upload.size > settings.REFERENCES_MAX_FILE_BYTES:
            limit = settings.REFERENCES_MAX_FILE_BYTES >> 20
            raise forms.ValidationError(f"It is larger than REFERENCES_MAX_FILE_MB ({limit}).")
        return upload


def catalogue_page(request: HttpRequest) -> HttpResponse:
    """Takes a catalogue file, and queues the task that loads it."""
    from reference_pipeline.catalogue.loading import UPLOADS_FOLDER

    form = CatalogueForm(request.POST, request.FILES) if request.method == "POST" else CatalogueForm()
    if form.is_valid():
        upload = form.cleaned_data["file"]
        stored = default_storage.save(f"{UPLOADS_FOLDER}/{secrets.token_hex(16)}", upload)
        task = "reference_pipeline.tasks.load_uploaded_catalogue"
        if queue_task(request, f"load {upload.name}", task, stored=stored, name=upload.name):
            return redirect(list_address(Record))
        default_storage.delete(stored)
    return _page(request, "Upload a catalogue", Record, form)


def reference_file_page(request: HttpRequest) -> HttpResponse:
    """Takes a reference file, reads it, and leads to its paper."""
    form = ReferenceFileForm(request.POST, request.FILES) if request.method == "POST" else ReferenceFileForm()
    if form.is_valid():
        try:
            return _take(request, form.cleaned_data["file"], form.cleaned_data["replace"])
        except Refused as refusal:
            form.add_error("file", str(refusal))
    return _page(request, "Upload a reference file", Source, form)


def _take(request: HttpRequest, upload: UploadedFile, replace: bool) -> HttpResponse:
    from reference_pipeline.pipeline import answering, delivery, intake

    filename = f"{intake.UPLOADED}{upload.name}"
    sources = Source.objects.filter(filename=filename)
    if sources.exists() and not replace:
        raise Refused("A file of this name was uploaded before. Rename this one, or tick the box to replace it.")
    queued = intake.take_upload(str(upload.name), upload.read())
    # After an outage the references stay queued, as the paper's page shows, until the periodic retry.
    with suppress(*EXPECTED_FAILURES):
        if len(queued) <= delivery.BATCH and not settings.REFERENCES_RESOLVER_URL:
            answering.answer(queued)
        else:
            delivery.send(queued)
    messages.success(request, f"Read {counted(len(queued), 'reference')} from {upload.name}.")
    if sources.count() == 1:
        return redirect("admin:reference_pipeline_source_change", sources.get().pk)
    return redirect(list_address(Source, filename=filename))


def _page(request: HttpRequest, title: str, model: type[Model], form: forms.Form) -> HttpResponse:
    layout = AdminForm(form, [(None, {"fields": list(form.fields)})], {})  # type: ignore[arg-type]
    context = admin.site.each_context(request) | {"title": title, "opts": model._meta, "layout": layout}
    return TemplateResponse(request, "admin/reference_pipeline/upload.html", context)
