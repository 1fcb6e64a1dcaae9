"""Compares the stored catalogue with the `bibliography` core."""

from iaticloud.search import get_solr
from reference_pipeline.catalogue import loading
from reference_pipeline.catalogue.entries import Entry
from reference_pipeline.cores import BIBLIOGRAPHY, CORES
from reference_pipeline.models.catalogue import Record
from reference_pipeline.resolving.cards import Card
from solr import collections


def verify(fix: bool) -> dict[str, int]:
    solr = get_solr()
    if collections.missing(solr, CORES) or collections.outdated(solr, CORES):
        missing = Record.objects.count()
        if fix and missing:
            loading.rebuild()
        return _counts(missing, 0, 0)
    with loading.writing("Verify bibliography") as tracker:
        tracker.phase("Comparing records")
        indexed = {
            document["id"]: hash(document.get("card"))
            for page in solr.pages(BIBLIOGRAPHY.name, {"fl": "id,card"})
            for document in page
        }
        missing = changed = 0
        for entries in loading.stored():
            wrong: list[Entry] = []
            for entry in entries:
                held = indexed.pop(entry.bibcode, None)
                if held != hash(Card.of(entry).dumps()):
                    wrong.append(entry)
                    missing += held is None
                    changed += held is not None
            if fix:
                loading.index(wrong)
            tracker.advance(len(entries))
        if fix and (missing or changed or indexed):
            solr.delete(BIBLIOGRAPHY.name, indexed)
            solr.commit(BIBLIOGRAPHY.name)
    return _counts(missing, changed, len(indexed))


def _counts(missing: int, changed: int, extra: int) -> dict[str, int]:
    return {
        "catalogue records missing from Solr": missing,
        "catalogue records that differ in Solr": changed,
        "records in Solr that the catalogue lacks": extra,
    }


VERIFIERS = [verify]
