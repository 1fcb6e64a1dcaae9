"""Compares the stored catalogue with the `bibliography` core."""

from iaticloud import rebuilding
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from reference_pipeline.catalogue import loading
from reference_pipeline.cores import BIBLIOGRAPHY
from reference_pipeline.models.catalogue import Record
from solr import comparing


def verify(fix: bool) -> dict[str, int]:
    """Compares every record with its document, and counts the differences found before any repair."""
    if not rebuilding.is_current(BIBLIOGRAPHY):
        missing = Record.objects.count()
        if fix and missing:
            loading.rebuild()
        return _counts(missing, 0, 0)
    with loading.writing("Verify bibliography") as tracker:
        tracker.phase("Comparing records")
        expected = comparing.fingerprints(BIBLIOGRAPHY, loading.documents(tracker))
        found = comparing.differences(get_solr(), BIBLIOGRAPHY, expected)
        if fix and any(found):
            _repair(found)
    return _counts(*map(len, found))


def _repair(found: comparing.Differences) -> None:
    for bibcodes in chunks(found.missing + found.differing):
        for records in loading.stored(pk__in=bibcodes):
            loading.index(records)
    get_solr().delete(BIBLIOGRAPHY.name, found.surplus)
    get_solr().commit(BIBLIOGRAPHY.name)


def _counts(missing: int, changed: int, extra: int) -> dict[str, int]:
    return {
        "catalogue records missing from Solr": missing,
        "catalogue records that differ in Solr": changed,
        "records in Solr that the catalogue lacks": extra,
    }


VERIFIERS = [verify]
