"""Makes, keeps and finds the validation reports of the stored files."""

import logging
from collections import defaultdict
from contextlib import suppress

import orjson
import zstandard
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from direct_indexing.ledger.listings import listed_datasets
from direct_indexing.models import Dataset, Problem, ValidationReport
from direct_indexing.quality.activities import EXAMPLES
from direct_indexing.quality.checking import Checker, as_listed, unreadable_report
from direct_indexing.sources.locations import opened_stored
from direct_indexing.validation.findings import SEVERITIES
from iaticloud.errors import Refused
from iaticloud.outages import is_outage
from solr.fields import Document

logger = logging.getLogger(__name__)

# The parameters of GET /validator/report, in the order in which they are tried, and their columns.
SELECTORS = {"id": "uid", "hash": "file_hash", "url": "source_url", "name": "name"}
NOT_VALIDATED = "Not Validated"
_STATUSES = {"critical": "Critical", "error": "Error", "warning": "Warning"}


class NoReport(Refused):
    """The file is unknown, or has not been validated."""


def current() -> QuerySet[ValidationReport]:
    """Returns the reports that describe the file which their dataset holds now."""
    return ValidationReport.objects.filter(file_hash=F("dataset__file_hash"))


def make(dataset: Dataset, checker: Checker) -> None:
    """Validate a dataset's stored file and keep the report. If that fails, the report is empty."""
    columns = {"file_hash": dataset.file_hash, "checks_version": checker.version, "kinds": [], "report": b""}
    try:
        with opened_stored(dataset.stored_file) as stream:
            checked = checker.check(stream)
        columns["kinds"] = _by_kind([as_listed(finding) for finding in checked.findings])
        columns["report"] = zstandard.compress(orjson.dumps(checked.official()))
    except Exception as error:
        if is_outage(error):
            raise
        # One file must not hold up the others, now or in every later run.
        logger.warning("%s could not be validated: %r", dataset.name, error)
    # An update may have replaced the file meanwhile, or removed the dataset.
    with suppress(IntegrityError), transaction.atomic():
        if Dataset.objects.filter(pk=dataset.pk, stored_file=dataset.stored_file).update(validation=None):
            ValidationReport.objects.update_or_create(dataset=dataset, defaults=columns | {"made": timezone.now()})


def _by_kind(findings: list[Document]) -> list[Document]:
    by_id = defaultdict(list)
    for finding in findings:
        by_id[finding["id"], finding["extra"]].append(finding)
    return [_kind(same) for same in by_id.values()]


def _kind(findings: list[Document]) -> Document:
    """Sums up the findings that have one id. Each example is from another activity."""
    first_of_activity: dict[str, Document] = {}
    for finding in findings:
        first_of_activity.setdefault(finding["activity"], finding)
    examples = list(first_of_activity.values())[:EXAMPLES]
    return {
        **{name: findings[0][name] for name in ("id", "severity", "category", "extra")},
        "count": len(findings),
        "identifiers": list(first_of_activity),
        "examples": [{name: each[name] for name in ("activity", "line", "message")} for each in examples],
    }


def result_of(report: ValidationReport) -> Document:
    """Returns what a dataset shows of its report: IATI.cloud's status, and the official counts."""
    if not report.report:
        return {"status": NOT_VALIDATED, "file_hash": report.file_hash}
    summary = dict.fromkeys(SEVERITIES, 0)
    for kind in report.kinds:
        if not kind["extra"]:
            summary[kind["severity"]] += kind["count"]
    status = next((name for severity, name in _STATUSES.items() if summary[severity]), "Success")
    return {"status": status, "summary": summary, "file_hash": report.file_hash}


def look_up(selector: str, value: str) -> tuple[Dataset, Document]:
    """Returns the dataset that one of `SELECTORS` names, and its report. Raises `NoReport` if there is none."""
    dataset = listed_datasets().filter(**{SELECTORS[selector]: value.replace("\0", "")}).first()
    if dataset is None:
        raise NoReport(f"No file here has the {selector} {value[:200]}.")
    if dataset.status == Dataset.Status.REFUSED and selector != "hash":
        # The stored file, and its hash, are those of the last good load.
        dataset.file_hash = dataset.listed_hash
        line = dataset.problem_set.filter(stage=Problem.Stage.ATTEMPT).values_list("line", flat=True).first()
        return dataset, unreadable_report(dataset.error, line)
    stored = current().filter(dataset=dataset).values_list("report", flat=True).first()
    if not stored:
        raise NoReport(f"The file with the {selector} {value[:200]} has not been validated yet.")
    return dataset, orjson.loads(zstandard.decompress(stored))
