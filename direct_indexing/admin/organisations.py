"""Who is who: the operator's merges and splits of organisations, with the candidates for each."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from direct_indexing.models import OrganisationDecision
from direct_indexing.organisations import directory
from direct_indexing.organisations.directory import Directory
from direct_indexing.totals.engine import sums
from direct_indexing.totals.engine.first_use import making_missing_cores
from direct_indexing.totals.question import Question
from solr.errors import SolrError

MOST_LISTED = 50


class DecisionForm(forms.ModelForm):
    key = forms.CharField(label="Reference or name", max_length=300, widget=forms.TextInput(attrs={"size": 60}))
    into = forms.CharField(
        label="Merge into",
        required=False,
        max_length=300,
        widget=forms.TextInput(attrs={"size": 60}),
        help_text="Leave this empty to split the reference or name from the organisation that it was joined to.",
    )

    def clean_key(self) -> str:
        return self._held("key")

    def clean_into(self) -> str:
        return self.cleaned_data["into"] and self._held("into")

    def clean(self) -> None:
        key, into = self.cleaned_data.get("key"), self.cleaned_data.get("into")
        if key and key == into:
            raise forms.ValidationError("An organisation cannot be merged into itself.")

    def _held(self, field: str) -> str:
        """The key as the data has it. One that was saved earlier may have left the data since."""
        typed = self.cleaned_data[field]
        if typed == getattr(self.instance, field):
            return typed
        known = directory.current()
        if key := known.held_key(typed):
            return key
        named = known.named(typed)
        if len(named) > 1:
            raise forms.ValidationError(f"Several organisations have this name. Choose from {', '.join(named[:10])}.")
        if not named:
            raise forms.ValidationError("No organisation here has this reference or name.")
        return named[0]


@admin.register(OrganisationDecision)
class OrganisationDecisionAdmin(admin.ModelAdmin):
    form = DecisionForm
    fields = ("key", "into", "reason")
    list_display = ("key", "decision", "reason", "created")
    search_fields = ("key", "into", "reason")

    def decision(self, decision: OrganisationDecision) -> str:
        return f"Merged into {decision.into}" if decision.into else "Kept apart"

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        # Every change of a decision leads here.
        directory.publish_decisions()
        known, money, search = directory.current(), _money(), request.GET.get("q", "").strip().casefold()
        context = {
            "title": "Organisation merges and splits",
            "candidates": _candidates(known, money, search),
            "joined": _joined(known, money, search),
        }
        return super().changelist_view(request, context | (extra_context or {}))


def _money() -> dict[str, float]:
    """The spending from or to each organisation, by which the lists are ordered. They stand without it."""
    try:
        _, found = making_missing_cores(sums.by_each)(Question(net=False), ("provider_org", "receiver_org"))
    except SolrError:
        return {}
    paid, received = found["provider_org"], found["receiver_org"]
    return {key: max(abs(paid.get(key, 0)), abs(received.get(key, 0))) for key in {*paid, *received}}


def _candidates(known: Directory, money: dict[str, float], search: str) -> list[dict[str, Any]]:
    decided = set(OrganisationDecision.objects.values_list("key", flat=True))
    pairs = [
        (key, into, hint)
        for key, into, hint in known.candidates()
        if key not in decided and (_matches(known, key, search) or _matches(known, into, search))
    ]
    pairs.sort(key=lambda pair: (-min(money.get(pair[0], 0), money.get(pair[1], 0)), pair))
    return [
        {"one": _shown(known, key), "other": _shown(known, into), "hint": hint, "url": _form_url(key=key, into=into)}
        for key, into, hint in pairs[:MOST_LISTED]
    ]


def _joined(known: Directory, money: dict[str, float], search: str) -> list[dict[str, Any]]:
    keys = sorted((key for key in known.merged() if _matches(known, key, search)), key=lambda key: -money.get(key, 0))
    return [
        _shown(known, key)
        | {"parts": [(part, known.reasons[part], _form_url(key=part)) for part in known.keys_of(key)[1:]]}
        for key in keys[:MOST_LISTED]
    ]


def _matches(known: Directory, key: str, search: str) -> bool:
    return any(search in each.casefold() for each in (*known.keys_of(key), *known.names_of(key)))


def _shown(known: Directory, key: str) -> dict[str, Any]:
    return {"key": key, "name": known.name_of(key), "url": reverse("organisation", query={"id": key})}


def _form_url(**initial: str) -> str:
    return reverse("admin:direct_indexing_organisationdecision_add", query=initial)
