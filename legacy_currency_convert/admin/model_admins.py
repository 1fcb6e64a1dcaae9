"""The admin's lists of currencies and of monthly rates."""

from typing import Any

import orjson
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Case, Count, F, OuterRef, QuerySet, Subquery, When
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, re_path, reverse
from django.utils.html import format_html

from iaticloud.admin.base import confirmation, selection
from iaticloud.text.counts import counted
from legacy_currency_convert.admin import pages
from legacy_currency_convert.converting.rates import current_table, load_table
from legacy_currency_convert.jobs import dumping, editing
from legacy_currency_convert.models import Currency, MonthlyAverage
from legacy_currency_convert.sources import STORED

TEMPLATES = "admin/legacy_currency_convert"


def _chart_link(code: str, text: str) -> str:
    return format_html('<a href="{}">{}</a>', reverse("admin:rates_chart", args=[code]), text)


def _months(order: str) -> Subquery:
    return Subquery(MonthlyAverage.objects.filter(currency=OuterRef("pk")).order_by(order).values("month")[:1])


@admin.register(Currency)
class CurrencyAdmin(admin.ModelAdmin):
    change_list_template = f"{TEMPLATES}/list.html"
    list_display = ["code", "name", "first_month", "last_month", "links"]
    list_per_page = 250
    search_fields = ["code", "name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Currency]:
        return super().get_queryset(request).annotate(first=_months("month"), last=_months("-month"))

    def get_readonly_fields(self, request: HttpRequest, obj: Currency | None = None) -> list[str]:
        return ["code"] if obj else []

    def save_model(self, request: HttpRequest, obj: Currency, form: ModelForm, change: bool) -> None:
        obj.name = obj.name or Currency.standard_name(obj.code)
        obj.save()

    @admin.display(ordering="first")
    def first_month(self, currency: Any) -> str:
        return currency.first

    @admin.display(ordering="last")
    def last_month(self, currency: Any) -> str:
        return currency.last

    @admin.display(description="Show")
    def links(self, currency: Currency) -> str:
        rates = reverse("admin:legacy_currency_convert_monthlyaverage_changelist")
        chart = _chart_link(currency.code, "Chart")
        return format_html('{} · <a href="{}?currency={}">Rates</a>', chart, rates, currency.code)

    def get_urls(self) -> list[URLPattern]:
        return [
            path("coverage/", self.admin_site.admin_view(self.coverage), name="rates_coverage"),
            path("dump/", self.admin_site.admin_view(self.dump), name="rates_dump"),
            re_path(r"^(?P<code>[A-Z]{3})/chart/$", self.admin_site.admin_view(self.chart), name="rates_chart"),
            *super().get_urls(),
        ]

    def coverage(self, request: HttpRequest) -> HttpResponse:
        return TemplateResponse(request, f"{TEMPLATES}/coverage.html", self._context(request) | pages.coverage_page())

    def chart(self, request: HttpRequest, code: str) -> HttpResponse:
        context = self._context(request)
        return TemplateResponse(request, f"{TEMPLATES}/chart.html", context | pages.chart_page(code, request.GET))

    def dump(self, request: HttpRequest) -> HttpResponse:
        """The dump as a download, made from the rates as they are now."""
        self._require_right_to_view(request)
        headers = {"Content-Disposition": f'attachment; filename="{dumping.NAME}"'}
        return HttpResponse(orjson.dumps(dumping.dump_entries()), "application/json", headers=headers)

    def _require_right_to_view(self, request: HttpRequest) -> None:
        if not self.admin_site.get_model_admin(MonthlyAverage).has_view_permission(request):
            raise PermissionDenied

    def _context(self, request: HttpRequest) -> dict[str, Any]:
        self._require_right_to_view(request)
        return self.admin_site.each_context(request) | {"opts": self.opts}


class YearFilter(admin.SimpleListFilter):
    title = "year"
    parameter_name = "year"
    template = f"{TEMPLATES}/compact_filter.html"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        ordered = MonthlyAverage.objects.order_by("month").values_list("month", flat=True)
        first, last = ordered.first(), ordered.last()
        if not first or not last:
            return []
        return [(str(year), str(year)) for year in range(int(last[:4]), int(first[:4]) - 1, -1)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[MonthlyAverage]) -> QuerySet[MonthlyAverage]:
        year = self.value()
        if not year:
            return queryset
        return queryset.filter(month__range=(f"{year}-01", f"{year}-12"))


class CurrencyFilter(admin.SimpleListFilter):
    title = "currency"
    parameter_name = "currency"
    template = YearFilter.template

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return list(Currency.objects.values_list("code", "code"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[MonthlyAverage]) -> QuerySet[MonthlyAverage]:
        return queryset.filter(currency=self.value()) if self.value() else queryset


@admin.register(MonthlyAverage)
class MonthlyAverageAdmin(admin.ModelAdmin):
    change_list_template = CurrencyAdmin.change_list_template
    list_display = ["month", "code", "sdr_per_unit", "source_name", "in_use", "final", "pinned"]
    list_filter = ["source", "final", "pinned", CurrencyFilter, YearFilter]
    search_fields = ["=currency__code", "currency__name", "^month"]
    search_help_text = "A currency and a month, or either, as in: KES 2020-03"
    ordering = ["-month", "currency_id", "source"]
    show_facets = admin.ShowFacets.NEVER
    actions = ["delete_selected"]

    def get_readonly_fields(self, request: HttpRequest, obj: MonthlyAverage | None = None) -> list[str]:
        if obj is None:
            return []
        return ["in_use"] if obj.source_value is None else ["source_value", "in_use"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[MonthlyAverage]:
        sdr = MonthlyAverage.objects.filter(currency="XDR", source=OuterRef("source"), month=OuterRef("month"))
        in_sdr = When(source__in=[source.name for source in STORED if source.base == "XDR"], then="value")
        by_way_of_dollar = F("value") / Subquery(sdr.values("value"))
        return super().get_queryset(request).annotate(sdr=Case(in_sdr, default=by_way_of_dollar))

    @admin.display(description="Currency", ordering="currency_id")
    def code(self, rate: MonthlyAverage) -> str:
        return _chart_link(rate.currency_id, rate.currency_id)

    @admin.display(description="SDR per unit")
    def sdr_per_unit(self, rate: Any) -> str:
        return f"{rate.sdr:.8g}" if rate.sdr else f"({rate.value:.6g} USD)"

    @admin.display(description="Source")
    def source_name(self, rate: MonthlyAverage) -> str:
        return rate.source

    @admin.display(description="In use", boolean=True)
    def in_use(self, rate: MonthlyAverage) -> bool:
        return current_table().source_in_use(rate.currency_id, rate.month) == rate.source

    def save_model(self, request: HttpRequest, obj: MonthlyAverage, form: ModelForm, change: bool) -> None:
        has_nothing_to_restore = obj.source_value is None
        editing.save_edit(obj, form.changed_data)
        if "pinned" in form.changed_data and not obj.pinned and has_nothing_to_restore:
            messages.warning(
                request,
                "No figure from its source is stored, so the typed value stays, unpinned, until an update or an "
                "import brings one. Delete the rate to be rid of it now.",
            )
        messages.add_message(request, *pages.effect_of_edit(obj, load_table()))

    def delete_model(self, request: HttpRequest, obj: MonthlyAverage) -> None:
        editing.delete(MonthlyAverage.objects.filter(pk=obj.pk))

    @admin.action(description="Delete selected rates", permissions=["delete"])
    def delete_selected(self, request: HttpRequest, queryset: QuerySet[MonthlyAverage]) -> HttpResponse | None:
        """Asks with a count. Django's own action posts back every row, and a whole source has too many."""
        if "post" in request.POST:
            messages.success(request, f"Deleted {counted(editing.delete(queryset), 'rate')}.")
            return None
        by_source = queryset.order_by("source").values_list("source").annotate(Count("pk"))
        items = [f"{source}: {counted(count, 'rate')}" for source, count in by_source]
        if pinned := queryset.filter(pinned=True).count():
            items.append(f"Pinned among them, which no update brings back: {pinned:,}")
        question = f"Delete {counted(queryset.count(), 'rate')}? The activities that used them are converted again."
        return confirmation(request, "Delete rates", question, items, [*selection(request), ("post", "yes")])
