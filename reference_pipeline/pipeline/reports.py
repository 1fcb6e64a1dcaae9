"""What the commands and the admin say about the stored references."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

from django.db.models import Count, Max, Q, QuerySet

from iaticloud.storage.database import chunks
from reference_pipeline.models.pipeline import Compare, History, Resolved, Source
from reference_pipeline.parsing.marks import BIBCODE

TABLES = {
    "source": (Source, "citing papers, one for each file that lists them"),
    "history": (History, "runs over a paper's references"),
    "resolved": (Resolved, "references, one for each run that they were in"),
    "compare": (Compare, "comparisons with the classic resolver"),
}
LINK_COLUMNS = ("citing", "cited", "score", "item", "reference", "source_file")


def table_counts() -> dict[str, int]:
    """Returns the number of rows in each of the pipeline's tables."""
    return {name: model._default_manager.count() for name, (model, _) in TABLES.items()}


def states(ids: Sequence[int]) -> Counter[str]:
    """Counts the given references by their state."""
    counts: Counter[str] = Counter()
    for chunk in chunks(ids):
        counts.update(dict(Resolved.objects.filter(pk__in=chunk).values_list("state").annotate(Count("pk"))))
    return counts


def sources(bibcodes: Sequence[str] = (), filenames: Sequence[str] = ()) -> QuerySet[Source]:
    """Returns the sources that match both lists. A file that is not there may be named by the end of its path."""
    from reference_pipeline.pipeline.intake import filename_of

    found = Source.objects.order_by("filename", "pk")
    if bibcodes:
        spellings = {spelt for each in bibcodes for spelt in (each, each.replace("+", "&"), each.replace("&", "+"))}
        found = found.filter(bibcode__in=spellings)
    if filenames:
        endings = [Q(filename__endswith=f"/{name}") for name in filenames if not Path(name).exists()]
        whole = [*filenames, *(filename_of(Path(name)) for name in filenames)]
        found = found.filter(reduce(or_, endings, Q(filename__in=whole)))
    return found


def diagnostics(found: QuerySet[Source]) -> list[dict[str, Any]]:
    """Describes each source that has been read, with its last run."""
    counted = list(found.defer("classic").annotate(runs_made=Count("runs"), last_run=Max("runs")))
    last_runs = History.objects.in_bulk([source.last_run for source in counted if source.last_run])
    return [
        {
            "bibcode": source.bibcode,
            "source_filename": source.filename,
            "resolved_filename": source.classic_filename,
            "parser_name": source.parser,
            "num_runs": source.runs_made,
            "last_run_date": f"{run.date:%Y-%m-%d %H:%M:%S}",
            "last_run_num_references": run.total,
            "last_run_num_resolved_references": run.resolved,
            "problem": source.problem,
        }
        for source in counted
        if (run := last_runs.get(source.last_run))
    ]


def results(found: QuerySet[Source]) -> list[dict[str, Any]]:
    """The latest result of each reference."""
    columns = {
        "citing": "source__bibcode",
        "item": "item",
        "part": "part",
        "state": "state",
        "bibcode": "bibcode",
        "score": "score",
        "classic_bibcode": "compare__bibcode",
        "classic_score": "compare__score",
        "comparison": "compare__state",
        "reference": "text",
    }
    rows = Resolved.objects.filter(source__in=found.order_by(), latest=True).order_by("source", "item", "part")
    return [
        {name: None if value == "" else value for name, value in zip(columns, row, strict=True)}
        for row in rows.values_list(*columns.values())
    ]


def files_of(publisher: str) -> list[str]:
    """Returns a publisher's files, found by the parser's name or by the journal's folder in a `sources` tree."""
    named = Q(parser__iexact=publisher) | Q(filename__icontains=f"/sources/{publisher.replace('&', '+')}/")
    read = Source.objects.filter(named).exclude(parser="")
    return list(read.order_by("filename").values_list("filename", flat=True).distinct())


def parsers() -> list[str]:
    """Returns the names of the parsers that have read a file."""
    return list(Source.objects.exclude(parser="").order_by("parser").values_list("parser", flat=True).distinct())


def links(references: QuerySet[Resolved]) -> Iterator[tuple[Any, ...]]:
    """Rows of `LINK_COLUMNS`. A link that several references or files give comes once, with its best score."""
    rows = references.filter(latest=True).exclude(bibcode="").order_by("source__bibcode", "bibcode", "-score", "pk")
    seen: set[str] = set()
    pair = None
    columns = ("source__key", "source__bibcode", "bibcode", "score", "item", "text", "source__filename")
    for key, *row in rows.values_list(*columns).iterator():
        if row[:2] != pair:
            pair, seen = row[:2], set()
        # Files in different folders that are keyed by one name are different papers.
        paper = row[0] if row[0] != key or BIBCODE.fullmatch(row[0]) else row[-1]
        if paper not in seen:
            seen.add(paper)
            yield tuple(row)
