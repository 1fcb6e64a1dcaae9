from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import quote
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.module_loading import import_string

from hdx_adapter.models import Dataset


def _page(name: str) -> Any:
    """Every command loads this module, and only these pages need the HTTP libraries."""
    return import_string(f"hdx_adapter.admin_pages.{name}")


def _link(url: str) -> str:
    return format_html('<a href="{0}" rel="noreferrer">{0}</a>', url)


class FaultFilter(admin.SimpleListFilter):
    title = "trouble"
    parameter_name = "trouble"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("fault", "HDX did not answer"), ("gateway_error", "The gateway did not take it")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> QuerySet[Dataset]:
        return queryset.exclude(**{str(self.value()): ""}) if self.value() in dict(self.lookup_choices) else queryset


class StatusFilter(admin.ChoicesFieldListFilter):
    def choices(self, changelist: Any) -> Any:
        return (each for each in super().choices(changelist) if each["display"] != Dataset.Status.REMOVED.label)


@admin.register(Dataset)
class DatasetAdmin(admin.ModelAdmin):
    list_display = ["dataset", "status", "why", "last_change"]
    list_filter = [("status", StatusFilter), FaultFilter]
    search_fields = ["=id", "=package_id", "package_name", "title", "organisation", "resource_name"]
    ordering = ["-changed", "-id"]
    actions = ["refresh", "remove"]
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return Dataset.objects.exclude(status=Dataset.Status.REMOVED)

    def get_urls(self) -> list[URLPattern]:
        def route(pattern: str, name: str) -> URLPattern:
            view = self.admin_site.admin_view(lambda request, **parts: _page(name)(self, request, **parts))
            return path(pattern, view, name=f"hdx_adapter_dataset_{name}")

        own = [route("harvest/", "harvest"), route("<path:key>/choose/", "choose")]
        return [*own, route("<path:key>/refresh/", "refresh"), *super().get_urls()]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return _page("register")(self, request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "HDX datasets"})

    def change_view(self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None) -> Any:
        context = {"title": "HDX dataset", "may_refresh": self.has_refresh_permission(request)}
        return super().change_view(request, object_id, form_url, context)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # A plain delete would leave the document in the core.
        return False

    def has_refresh_permission(self, request: HttpRequest) -> bool:
        return super().has_change_permission(request)

    def has_remove_permission(self, request: HttpRequest) -> bool:
        return super().has_delete_permission(request)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        noted = [name for name in ("reason", "fault", "gateway_error") if getattr(obj, name)]
        fieldsets: list[Any] = [(None, {"fields": ["status", *noted, "changed", "package_name", "organisation", "id"]})]
        if obj.metadata:
            shown = ["description", "resource_name", "download", "page", "licence", "countries", "tag_list"]
            fieldsets.append(("Metadata", {"fields": shown}))
        return fieldsets

    @admin.action(description="Refresh from HDX", permissions=["refresh"])
    def refresh(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        _page("refresh_datasets")(request, queryset)

    @admin.action(description="Remove", permissions=["remove"])
    def remove(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> HttpResponse | None:
        return _page("remove")(self, request, queryset)

    @admin.display(ordering="title")
    def dataset(self, dataset: Dataset) -> str:
        return format_html('{}<span class="quiet">{}</span>', dataset, dataset.organisation)

    @admin.display(description="reason")
    def why(self, dataset: Dataset) -> str:
        reason = " ".join(filter(None, (dataset.fault, dataset.gateway_error, dataset.short_reason)))
        shown = format_html('<span title="{}">{}</span>', dataset.reason, reason)
        if not dataset.choices:
            return shown
        url = reverse("admin:hdx_adapter_dataset_choose", args=[quote(dataset.pk)])
        return format_html('{} <a href="{}">Choose&nbsp;a&nbsp;resource</a>', shown, url)

    @admin.display(description="last change", ordering="changed")
    def last_change(self, dataset: Dataset) -> str:
        return f"{dataset.changed:%Y-%m-%d %H:%M}"

    def description(self, dataset: Dataset) -> str:
        return dataset.metadata["description"]

    def download(self, dataset: Dataset) -> str:
        return _link(dataset.metadata["dataDownloadUrl"])

    def page(self, dataset: Dataset) -> str:
        return _link(dataset.metadata["dataSourceUrl"])

    def licence(self, dataset: Dataset) -> str:
        return f"{dataset.metadata['license']} (on HDX: {dataset.metadata['hdxLicense'] or 'none given'})"

    def countries(self, dataset: Dataset) -> str:
        return ", ".join(dataset.facts["country"])

    @admin.display(description="tags")
    def tag_list(self, dataset: Dataset) -> str:
        return ", ".join(dataset.tags)
