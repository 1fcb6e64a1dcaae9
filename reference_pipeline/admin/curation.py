"""The review queue, the page where a link is decided, and the record of decisions."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.csrf import csrf_protect

from iaticloud.admin.base import ReadOnlyAdmin
from iaticloud.errors import Refused
from reference_pipeline.admin import comparisons
from reference_pipeline.catalogue import lookup
from reference_pipeline.models.curation import Decision
from reference_pipeline.models.pipeline import DoubtfulReference, Resolved
from reference_pipeline.pipeline import decisions

QUEUE_PAGE = 10


@admin.register(DoubtfulReference)
class ReviewAdmin(ReadOnlyAdmin):
    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return any(map(request.user.has_perm, ("reference_pipeline.view_resolved", comparisons.MAY_DECIDE)))

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        rows = decisions.doubtful(Resolved.objects.all()).order_by("certainty", "pk")
        return self._show(request, rows, candidates=3, title="Review queue", is_queue=True)

    @method_decorator(csrf_protect)
    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not object_id.isdecimal():
            raise Http404
        reference = get_object_or_404(Resolved, pk=object_id)
        if request.method == "POST":
            return _decide(request, reference)
        # Reprocessing makes a new row for the same reference.
        latest = Resolved.objects.filter(source=reference.source_id, text=reference.text, latest=True)
        paper = reverse("admin:reference_pipeline_source_change", args=[reference.source_id])
        return self._show(request, latest.order_by("pk"), candidates=8, title="Choose the cited work", back=paper)

    def _show(self, request: HttpRequest, rows: QuerySet[Any], candidates: int, **context: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        context |= self.admin_site.each_context(request) | {"opts": self.opts}
        context |= comparisons.page_context(request, rows, QUEUE_PAGE, candidates)
        return TemplateResponse(request, "admin/reference_pipeline/review.html", context)


def _decide(request: HttpRequest, reference: Resolved) -> HttpResponse:
    if not request.user.has_perm(comparisons.MAY_DECIDE):
        raise PermissionDenied
    try:
        decision = decisions.decide(reference, _chosen(request), request.user.get_username())
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(request.path)
    outcome = f"cites {decision.bibcode}" if decision.bibcode else "has no link"
    messages.success(request, f"Recorded: item {reference.item} of {reference.source} {outcome}.")
    back = request.POST.get("back", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back if is_ours else request.path)


def _chosen(request: HttpRequest) -> str:
    """The id behind the button that was pressed, or of the record that was typed; "" for no link."""
    if "bibcode" in request.POST:
        return request.POST["bibcode"].replace("\0", "")
    typed = request.POST.get("typed", "")
    record = lookup.by_identifier(typed)
    if record is None:
        raise Refused(f"The catalogue has no record with the id, DOI, arXiv id or PMID “{typed[:200]}”.")
    return record.bibcode


@admin.register(Decision)
class DecisionAdmin(ReadOnlyAdmin):
    list_display = ["date", "curator", "kind", "source", "text", "previous", "bibcode"]
    list_filter = ["kind", "curator"]
    list_select_related = ["source"]
    search_fields = ["text", "bibcode", "previous", "source__bibcode"]
    ordering = ["-id"]
