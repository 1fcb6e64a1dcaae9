"""The catalogue is changed by loading files, so that the core stays in step: no row is edited here."""

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse

from iaticloud.admin.base import link, list_address
from reference_pipeline.admin import uploading
from reference_pipeline.models.catalogue import JournalName, Record
from reference_pipeline.models.pipeline import Resolved


class _Shown(admin.ModelAdmin):
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Record)
class RecordAdmin(_Shown):
    list_display = ["bibcode", "first_author", "year", "title", "pub", "volume", "page", "cited_by"]
    search_fields = ["bibcode", "authors", "title", "doi", "arxiv", "pmid", "isbn"]
    ordering = ["bibcode"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("reference_pipeline.add_record")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: object = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        return uploading.catalogue_page(request)

    @admin.display(ordering="citations")
    def cited_by(self, record: Record) -> str:
        return link(list_address(Resolved, bibcode=record.bibcode), record.citations)

    def first_author(self, record: Record) -> str:
        return record.authors.partition("\n")[0]

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(JournalName)
class JournalNameAdmin(_Shown):
    list_display = ["name", "bibstem"]
    search_fields = ["name", "bibstem"]
    ordering = ["key", "bibstem"]
