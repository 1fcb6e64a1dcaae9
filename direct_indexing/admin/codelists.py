"""The imported codelists, to read."""

from django.contrib import admin

from direct_indexing.models import Codelist
from iaticloud.admin.base import ReadOnlyAdmin, facts


@admin.register(Codelist)
class CodelistAdmin(ReadOnlyAdmin):
    list_display = ("name", "size")
    search_fields = ("name",)
    ordering = ("name",)
    fields = ("name", "names")

    @admin.display(description="Codes")
    def size(self, codelist: Codelist) -> int:
        return len(codelist.codes)

    @admin.display(description="Codes")
    def names(self, codelist: Codelist) -> str:
        return facts(dict(sorted(codelist.codes.items())))
