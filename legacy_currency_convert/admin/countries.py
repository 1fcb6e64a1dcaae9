"""The admin's list of every country's currency and fiscal year, and the form that edits one."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from iaticloud.text import countries
from legacy_currency_convert.admin.model_admins import TEMPLATES
from legacy_currency_convert.converting.rates import has_rates
from legacy_currency_convert.countries import defaults, editing
from legacy_currency_convert.models import YEAR_STARTS, CountryEdit, Currency
from legacy_currency_convert.sources import CURRENCY_CODE


class DefaultsForm(forms.Form):
    currency = forms.CharField(required=False, help_text="A code such as KES. Without one, figures are in US dollars.")
    year_start = forms.TypedChoiceField(label="Fiscal year starts in", choices=YEAR_STARTS.items(), coerce=int)

    def clean_currency(self) -> str:
        code = self.cleaned_data["currency"].upper()
        if code and not (CURRENCY_CODE.match(code) and (Currency.standard_name(code) or has_rates(code))):
            raise forms.ValidationError("That is not a currency's code in ISO 4217, and no rate is stored for it.")
        return code


@admin.register(CountryEdit)
class CountryDefaultsAdmin(admin.ModelAdmin):
    """Lists every country, though only those that were edited have a row in the database."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        edits = CountryEdit.objects.in_bulk()
        rows = [_row(code, defaults.with_edit(code, edits.get(code))) for code in countries.codes()]
        sought = request.GET.get("q", "").strip()
        rows = [row for row in rows if _matches(row, sought)]
        context = {"title": "Countries' defaults", "rows": sorted(rows, key=lambda row: row["name"]), "sought": sought}
        return self._page(request, "countries.html", context)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        if object_id not in countries.codes():
            raise Http404("There is no such country.")
        current = defaults.of(object_id)
        form = DefaultsForm(initial={"currency": current.currency, "year_start": current.year_start})
        if request.method == "POST":
            if not self.has_change_permission(request):
                raise PermissionDenied
            form = DefaultsForm(request.POST)
            if "reset" in request.POST:
                editing.reset(object_id)
                return self._report(request, object_id)
            if form.is_valid():
                editing.save(object_id, **form.cleaned_data)
                return self._report(request, object_id)
        context = {
            "title": f"Defaults of {countries.names_of(object_id)[0]}",
            "form": form,
            "current": current,
            "built_in": _row(object_id, defaults.built_in_for(object_id)),
            "may_change": self.has_change_permission(request),
        }
        return self._page(request, "country.html", context)

    def _report(self, request: HttpRequest, code: str) -> HttpResponse:
        row = _row(code, defaults.of(code))
        currency = row["defaults"].currency
        outcome = f"{row['name']} now has {currency or 'no currency'}, and years that start in {row['month']}."
        messages.success(request, outcome)
        if currency and not has_rates(currency):
            messages.warning(request, f"{currency} has no exchange rates, so the brief stays in US dollars.")
        self.log_change(request, CountryEdit(code), outcome)
        return redirect(reverse("admin:legacy_currency_convert_countryedit_changelist"))

    def _page(self, request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        shared = self.admin_site.each_context(request) | {"opts": self.opts}
        return TemplateResponse(request, f"{TEMPLATES}/{template}", shared | context)


def _row(code: str, its_defaults: defaults.CountryDefaults) -> dict[str, Any]:
    name = countries.names_of(code)[0]
    return {"code": code, "name": name, "defaults": its_defaults, "month": YEAR_STARTS[its_defaults.year_start]}


def _matches(row: dict[str, Any], sought: str) -> bool:
    is_named = sought.casefold() in row["name"].casefold() or countries.code_of(sought) == row["code"]
    return is_named or sought.upper() == row["defaults"].currency
