"""The admin's page for the GDP deflator."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from iaticloud.admin.base import ReadOnlyAdmin, confirmation, may_run_tasks, queue_task
from legacy_currency_convert.admin.model_admins import TEMPLATES
from legacy_currency_convert.jobs import prices
from legacy_currency_convert.models import DeflatorSeries
from legacy_currency_convert.prices import deflator

TASK = "legacy_currency_convert.tasks.update_prices"


@admin.register(DeflatorSeries)
class DeflatorAdmin(ReadOnlyAdmin):
    """Shows the series in use, whether it is stored or built in."""

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if request.method == "POST":
            return self._act(request)
        series = deflator.current()
        context = {
            "title": "GDP deflator of the United States",
            "opts": self.opts,
            "series": series,
            "stored": DeflatorSeries.objects.first(),
            "years": [(year, series.index_of(year), series.change_in(year)) for year in reversed(series.years)],
            "may_run": may_run_tasks(request),
            "can_fetch": bool(settings.WORLD_BANK_DEFLATOR_URL),
        }
        return TemplateResponse(request, f"{TEMPLATES}/prices.html", self.admin_site.each_context(request) | context)

    def _act(self, request: HttpRequest) -> HttpResponse:
        if not may_run_tasks(request):
            raise PermissionDenied
        if "fetch" in request.POST:
            queue_task(request, "Update the GDP deflator", TASK)
        elif "confirmed" in request.POST:
            prices.use_built_in()
            messages.success(request, "The built-in series serves again.")
        else:
            return confirmation(
                request, "Use the built-in series", "Delete the stored series, and use the built-in one?"
            )
        return redirect(request.path)
