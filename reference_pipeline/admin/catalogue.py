"""The catalogue is changed by loading files, so that the core stays in step: these pages only show it."""

from django.contrib import admin
from django.http import HttpRequest

from reference_pipeline.models.catalogue import JournalName, Record


class _Shown(admin.ModelAdmin):
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Record)
class RecordAdmin(_Shown):
    list_display = ["bibcode", "first_author", "year", "title", "pub", "volume", "page"]
    search_fields = ["bibcode", "authors", "title", "doi", "arxiv", "pmid", "isbn"]
    ordering = ["bibcode"]

    def first_author(self, record: Record) -> str:
        return record.authors.partition("\n")[0]

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(JournalName)
class JournalNameAdmin(_Shown):
    list_display = ["name", "bibstem"]
    search_fields = ["name", "bibstem"]
    ordering = ["key", "bibstem"]
