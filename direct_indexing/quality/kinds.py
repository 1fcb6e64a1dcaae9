"""A publisher's validation findings and problems by kind, ordered by the spending of the activities that have them."""

import heapq
from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Count, Min

from direct_indexing.models import Problem, Publisher
from direct_indexing.quality import stored_reports
from direct_indexing.quality.activities import EXAMPLES, Activities
from solr.fields import Document

# In these files nothing can be relied on, whatever they spend.
_FIRST_SEVERITY = "critical"


def findings(publisher: Publisher, activities: Activities) -> list[Document]:
    """Returns what validation found in the publisher's present files, by id."""
    by_id: dict[tuple[str, bool], list[tuple[str, Document]]] = defaultdict(list)
    reports = stored_reports.current().filter(dataset__publisher=publisher).order_by("dataset__name")
    for dataset, kinds in reports.values_list("dataset__name", "kinds"):
        for kind in kinds:
            by_id[kind["id"], kind["extra"]].append((dataset, kind))
    merged = [_merged(parts, activities) for parts in by_id.values()]
    return sorted(merged, key=lambda kind: (kind["severity"] != _FIRST_SEVERITY, *_most_money_first(kind), kind["id"]))


def _merged(parts: list[tuple[str, Document]], activities: Activities) -> Document:
    first = parts[0][1]
    examples = ({"dataset": dataset} | example for dataset, kind in parts for example in kind["examples"])
    return {
        **{name: first[name] for name in ("id", "severity", "category", "extra")},
        "count": sum(kind["count"] for _, kind in parts),
        **activities.weigh(identifier for _, kind in parts for identifier in kind["identifiers"]),
        "examples": _of_largest_activities(examples, activities),
    }


def problems(publisher: Publisher, activities: Activities) -> list[Document]:
    """Returns what was repaired, left out or refused when the publisher's files were indexed, by kind."""
    own = Problem.objects.filter(dataset__in=publisher.datasets.all())
    by_kind: dict[str, list[Document]] = defaultdict(list)
    for row in own.values("kind", "activity").annotate(count=Count("*"), first=Min("pk")).order_by("first"):
        by_kind[row["kind"]].append(dict(row))
    listed = [
        {
            "kind": kind,
            "count": sum(row["count"] for row in rows),
            **activities.weigh(row["activity"] for row in rows),
            "examples": [_problem(row["first"]) for row in _of_largest_activities(rows, activities)],
        }
        for kind, rows in by_kind.items()
    ]
    return sorted(
        listed, key=lambda kind: (not kind["kind"].startswith("file "), *_most_money_first(kind), kind["kind"])
    )


def _problem(pk: int) -> Document:
    problem = Problem.objects.select_related("dataset").filter(pk=pk).first()
    if problem is None:  # an update has just mended it
        return {}
    columns = ("activity", "line", "field", "text", "action")
    return {"dataset": problem.dataset.name} | {name: getattr(problem, name) for name in columns}


def _of_largest_activities(examples: Iterable[Document], activities: Activities) -> list[Document]:
    return heapq.nlargest(EXAMPLES, examples, key=lambda example: activities.spending_of(example["activity"]))


def _most_money_first(kind: Document) -> tuple[float, int]:
    return -kind["value_usd"], -kind["count"]
