"""What the fault test does inside an installation, besides commands: an operator's edits, and reading its answers."""

import json
from collections.abc import Callable

import pyarrow.parquet
from django.core.files.storage import default_storage

from direct_indexing.models import Dataset, Draft, Exclusion, OrganisationDecision, ValidationReport
from direct_indexing.tables import snapshots
from direct_indexing.totals.parsing import parse
from direct_indexing.totals.reply import answer
from harness.faults_stack import Contents, is_compared
from iaticloud.search import get_solr
from iaticloud.stack.dispatch import task_named
from iaticloud.storage.stored_files import stored_names
from legacy_currency_convert.prices import deflator

_GROUPS = ("country", "receiver_org", "funder")


def task(name: str, arguments: str) -> None:
    """Run a task in this process."""
    task_named(name)(**json.loads(arguments))


def merge(key: str, into: str) -> None:
    OrganisationDecision.objects.all().delete()
    OrganisationDecision.objects.create(key=key, into=into)


def exclude(*identifiers: str) -> None:
    Exclusion.objects.all().delete()
    Exclusion.objects.bulk_create(Exclusion(identifier=each, reason="A test.") for each in identifiers)


def forget_validation() -> None:
    ValidationReport.objects.all().delete()
    Dataset.objects.update(validation=None)


def answers(*further_topics: str) -> Contents:
    """What users see that no core or table holds as it stands."""
    found = {
        "prices": [repr(deflator.current())],
        "drafts": sorted(map(repr, Draft.objects.values_list("uid", "pending"))),
    }
    if Dataset.objects.exists():
        found |= {f"totals by {group}": _totals(group) for group in _GROUPS}
    for topic in further_topics:
        found |= _FURTHER_TOPICS[topic]()
    return found


def _totals(group: str) -> list[str]:
    """Rounded, since the last digits of a sum depend on its order."""
    rows = answer(parse([("group_by", group)]))["rows"]
    return sorted(f"{row[group]} {row.get(f'{group}_name')} {row['value']:.8g}" for row in rows)


def _validation() -> Contents:
    shown = get_solr().pages("dataset", {"fl": "id,extras_validation_status,iati_cloud_validation_*"})
    return {
        "reports": sorted(map(_as_text, ValidationReport.objects.values_list("dataset__name", "file_hash", "kinds"))),
        "results": sorted(map(_as_text, Dataset.objects.values_list("name", "validation"))),
        "shown results": sorted(_as_text(document) for page in shown for document in page),
    }


def _snapshot() -> Contents:
    found = {}
    for name in stored_names(f"{snapshots.STORED_FOLDER}/{snapshots.latest()}"):
        if name.endswith(".parquet"):
            with default_storage.open(name) as file:
                table = pyarrow.parquet.read_table(file)
            rows = table.select(list(filter(is_compared, table.column_names))).to_pylist()
            found[name.rpartition("/")[2]] = sorted(map(_as_text, rows))
    return found


def _as_text(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=str)


_FURTHER_TOPICS = {"validation": _validation, "snapshot": _snapshot}
OPERATIONS: dict[str, Callable[..., object]] = {
    operation.__name__: operation for operation in (task, merge, exclude, forget_validation, answers)
}
