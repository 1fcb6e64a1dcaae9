"""Sources, runs and references. Only the pipeline writes them, so these pages show them and queue them again."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from iaticloud.admin.base import ReadOnlyAdmin, badge, confirmation, link, selection, shortened
from iaticloud.errors import Refused
from iaticloud.text.counts import counted
from reference_pipeline.admin import comparisons, uploading
from reference_pipeline.models.pipeline import History, Resolved, Source
from reference_pipeline.pipeline import departures, rates, reports, reprocessing

PAPER_PAGE = 200


def _references_link(text: object, **filters: object) -> str:
    return link(f"{reverse('admin:reference_pipeline_resolved_changelist')}?{urlencode(filters)}", text)


def _facts(values: dict[str, Any]) -> str:
    rows = ((name, _facts(value) if isinstance(value, dict) else value) for name, value in values.items())
    cells = format_html_join("", "<tr><th>{}</th><td>{}</td></tr>", rows)
    return format_html('<table class="facts">{}</table>', cells) if values else "-"


def _with_note(main: object, note: object) -> str:
    return format_html('{}<div class="note">{}</div>', main, note)


class _PipelineAdmin(ReadOnlyAdmin):
    actions = ["reprocess", "export"]
    ordering = ["-id"]
    # How a reference is found from one of this page's rows.
    relation = "pk"

    class Media:
        css = {"all": ["admin/reference_pipeline/references.css"]}

    def references(self, chosen: QuerySet[Any]) -> QuerySet[Resolved]:
        return Resolved.objects.filter(**{f"{self.relation}__in": chosen.order_by().values("pk")})

    @admin.action(description="Reprocess the references", permissions=["run"])
    def reprocess(self, request: HttpRequest, chosen: QuerySet[Any]) -> None:
        from reference_pipeline.pipeline import delivery

        queued = reprocessing.queue_again(self.references(chosen))
        if not queued:
            messages.warning(request, "Nothing was queued: none of these is a reference's latest result.")
            return
        try:
            delivery.send(queued)
        except Refused:
            messages.warning(request, f"References queued: {len(queued):,}. They wait until Redis is back.")
        else:
            messages.success(request, f"References queued: {len(queued):,}.")

    @admin.action(description="Export the citation links as CSV")
    def export(self, request: HttpRequest, chosen: QuerySet[Any]) -> StreamingHttpResponse:
        from iaticloud.exports.csv import csv_chunks

        rows = csv_chunks(reports.LINK_COLUMNS, reports.links(self.references(chosen)))
        download = {"Content-Disposition": 'attachment; filename="citations.csv"'}
        return StreamingHttpResponse(rows, content_type="text/csv; charset=utf-8", headers=download)


class ReadFilter(admin.SimpleListFilter):
    title = parameter_name = "file"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("read", "Read"), ("unreadable", "Unreadable"), ("deleted", "Deleted")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        read, deleted = Q(problem=""), Q(problem=departures.DELETED)
        conditions = {"read": read, "unreadable": ~(read | deleted), "deleted": deleted}
        return queryset.filter(conditions.get(self.value() or "", Q()))


@admin.register(Source)
class SourceAdmin(_PipelineAdmin):
    relation = "source"
    actions = ["reprocess", "export", "remove"]
    list_display = ["bibcode", "file", "parser", "listed", "resolved"]
    list_filter = [ReadFilter, "parser"]
    search_fields = ["bibcode", "filename"]
    fields = [
        "bibcode",
        "filename",
        "modified",
        "parser",
        "listed",
        "resolved",
        "past_runs",
        "classic_filename",
        "problem",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Source]:
        linked = Resolved.objects.filter(source=OuterRef("pk"), latest=True).exclude(bibcode="")
        count = Subquery(linked.values("source").annotate(count=Count("pk")).values("count"))
        return super().get_queryset(request).defer("classic").annotate(linked=Coalesce(count, 0))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("reference_pipeline.add_source")

    def has_remove_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("reference_pipeline.delete_source")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        return uploading.reference_file_page(request)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Puts each of the paper's references beside its record, above the facts of the file."""
        rows = context["original"].references.filter(latest=True).order_by("item", "part")
        context |= comparisons.page_context(request, rows, PAPER_PAGE, candidates=0) | {"title": "Citing paper"}
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.action(description="Remove the selected papers", permissions=["remove"])
    def remove(self, request: HttpRequest, chosen: QuerySet[Source]) -> HttpResponse | None:
        if "confirmed" not in request.POST:
            question = "Delete their runs, links and decisions? A file that is still in a scanned folder is read again."
            names = [f"{paper} in {filename}" for paper, filename in chosen.values_list("bibcode", "filename")]
            return confirmation(request, "Remove papers", question, shortened(names, 50), selection(request))
        removed = departures.remove(chosen.values_list("pk", flat=True))
        messages.success(request, f"Removed {counted(removed, 'paper')}.")
        return None

    @admin.display(ordering="filename")
    def file(self, source: Source) -> str:
        name = format_html('<span title="{}">{}</span>', source.filename, source.filename.rpartition("/")[2])
        return _with_note(name, source.problem)

    @admin.display(description="references", ordering="total")
    def listed(self, source: Source) -> str:
        return _references_link(source.total, source=source.pk)

    @admin.display(ordering="linked")
    def resolved(self, source: Any) -> str:
        return f"{source.linked} ({source.linked / source.total:.0%})" if source.total else "-"

    @admin.display(description="runs")
    def past_runs(self, source: Source) -> str:
        return link(f"{reverse('admin:reference_pipeline_history_changelist')}?source={source.pk}", source.runs.count())


@admin.register(History)
class HistoryAdmin(_PipelineAdmin):
    relation = "history"
    list_display = ["when", "paper", "kind", "listed", "linked"]
    list_filter = ["status", "date", "source__parser"]
    search_fields = ["source__bibcode", "source__filename"]
    fields = ["source", "date", "status", "source_modified", "listed", "answered", "resolved", "problem"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[History]:
        return super().get_queryset(request).select_related("source").defer("source__classic")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if isinstance(response, TemplateResponse) and response.context_data and "cl" in response.context_data:
            runs = response.context_data["cl"].queryset
            response.context_data["charts"] = {"day": rates.by_day(runs), "parser": rates.by_parser(runs)}
        return response

    @admin.display(description="citing paper", ordering="source__bibcode")
    def paper(self, run: History) -> str:
        return link(reverse("admin:reference_pipeline_source_change", args=[run.source_id]), run.source.bibcode)

    @admin.display(ordering="date")
    def when(self, run: History) -> str:
        return f"{run.date:%Y-%m-%d %H:%M}"

    @admin.display(description="status", ordering="status")
    def kind(self, run: History) -> str:
        return _with_note(badge(run.status), run.problem)

    @admin.display(description="resolved", ordering="resolved")
    def linked(self, run: History) -> str:
        unanswered = run.total - run.answered
        return _with_note(run.resolved, f"{unanswered} not answered" if unanswered else "")

    @admin.display(description="references", ordering="total")
    def listed(self, run: History) -> str:
        return _references_link(run.total, history=run.pk, results="all")


class ResultsFilter(admin.SimpleListFilter):
    title = parameter_name = "results"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("all", "Of every run")]

    def choices(self, changelist: Any) -> Iterator[Any]:
        latest, *others = super().choices(changelist)
        yield from (latest | {"display": "Latest"}, *others)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset if self.value() == "all" else queryset.filter(latest=True)


class ScoreFilter(admin.SimpleListFilter):
    title = parameter_name = "score"
    BANDS = {
        "0.99 and above": Q(score__gte=0.99),
        "0.95 to 0.99": Q(score__gte=0.95, score__lt=0.99),
        "0.9 to 0.95": Q(score__gte=0.9, score__lt=0.95),
        "Below 0.9": Q(score__gt=0, score__lt=0.9),
        "0": Q(score=0),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(band, band) for band in self.BANDS]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(self.BANDS.get(self.value() or "", Q()))


@admin.register(Resolved)
class ResolvedAdmin(_PipelineAdmin):
    list_display = ["reference", "paper", "result", "cited", "confidence"]
    list_filter = ["state", ScoreFilter, "compare__state", ResultsFilter]
    search_fields = ["text", "bibcode", "source__bibcode"]
    fieldsets = [
        (None, {"fields": ["text", "outcome", "cited", "confidence", "shown_evidence", "classic_result"]}),
        ("From the file", {"fields": ["source", "item", "part", "marked_up", "stated", "as_written"]}),
        ("History", {"fields": ["history", "latest", "every_result"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Resolved]:
        return super().get_queryset(request).select_related("source", "compare").defer("source__classic")

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        """A paper's list reads from its first reference."""
        return ["item", "part", "-id"] if request.GET.keys() & {"source", "history"} else ["-id"]

    def reference(self, row: Resolved) -> str:
        return Truncator(row.text).chars(160)

    @admin.display(description="citing paper", ordering="source__bibcode")
    def paper(self, row: Resolved) -> str:
        return _with_note(_references_link(row.source.bibcode, source=row.source_id), f"item {row.item}")

    @admin.display(description="state", ordering="state")
    def result(self, row: Resolved) -> str:
        return _with_note(badge(row.state), row.compare.state if hasattr(row, "compare") else "")

    @admin.display(description="state", ordering="state")
    def outcome(self, row: Resolved) -> str:
        return badge(row.state)

    @admin.display(description="cited work", ordering="bibcode")
    def cited(self, row: Resolved) -> str:
        records = reverse("admin:reference_pipeline_record_changelist")
        return link(f"{records}?{urlencode({'bibcode': row.bibcode})}", row.bibcode) if row.bibcode else "-"

    @admin.display(description="score", ordering="score")
    def confidence(self, row: Resolved) -> str:
        return "-" if row.score is None else f"{row.score:g}"

    @admin.display(description="classic")
    def classic_result(self, row: Resolved) -> str:
        return f"{row.compare.get_state_display()} ({row.compare.bibcode or 'no bibcode'})"

    @admin.display(description="evidence")
    def shown_evidence(self, row: Resolved) -> str:
        return _facts(row.evidence)

    def marked_up(self, row: Resolved) -> str:
        return _facts(row.fields)

    def as_written(self, row: Resolved) -> str:
        return format_html('<pre class="written">{}</pre>', row.raw or row.text)

    def every_result(self, row: Resolved) -> str:
        rows = (
            Resolved.objects.filter(source=row.source_id, item=row.item, part=row.part)
            .select_related("history")
            .order_by("-id")
        )
        lines = (
            (
                link(reverse("admin:reference_pipeline_resolved_change", args=[each.pk]), each.history),
                f"{each.history.date:%Y-%m-%d %H:%M}",
                badge(each.state),
                each.bibcode,
                self.confidence(each),
            )
            for each in rows[:50]
        )
        return format_html(
            '<table class="facts">{}</table>', format_html_join("", f"<tr>{'<td>{}</td>' * 5}</tr>", lines)
        )
