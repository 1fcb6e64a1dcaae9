"""BibTeX and BibLaTeX entries as catalogue records."""

from collections.abc import Iterator

from iaticloud.errors import Refused
from reference_pipeline.catalogue.records import cleaned_record
from reference_pipeline.reference import RecordValues
from reference_pipeline.text import bibtex

_DOCTYPES = {
    **dict.fromkeys(["inproceedings", "conference"], "inproceedings"),
    **dict.fromkeys(["inbook", "incollection"], "inbook"),
    **dict.fromkeys(["phdthesis", "mastersthesis", "thesis"], "phdthesis"),
    **dict.fromkeys(["techreport", "report"], "techreport"),
    **{name: name for name in ("article", "book", "proceedings", "software")},
}


def read(text: str) -> Iterator[tuple[int, RecordValues | Refused]]:
    """Yields each entry's line and its record, or what is wrong with it. Of two with one key, the later stands."""
    for entry in bibtex.entries(text):
        try:
            yield entry.line, _record(entry)
        except Refused as problem:
            yield entry.line, problem


def _record(entry: bibtex.BibtexEntry) -> RecordValues:
    if not entry.kind:
        raise Refused("This entry's braces, quotes or commas do not add up.")
    pub = entry.first("journal", "journaltitle", "booktitle", "series", "school", "institution", "publisher")
    record = cleaned_record(
        entry.bibcode() or entry.key,
        [name for name in entry.people() if name != "others"],
        entry.links(),
        title=entry.first("title"),
        year=entry.first("year", "date"),
        pub=pub,
        volume=entry.first("volume"),
        issue=entry.first("number", "issue") if entry.kind == "article" else "",
        pages=entry.first("articleno", "pages", "eid"),
        pmid=entry.first("pmid"),
        isbn=entry.first("isbn"),
        doctype=_DOCTYPES.get(entry.kind, "misc"),
    )
    is_preprint = "arxiv" in pub.lower() or (not pub and entry.kind != "book" and record.arxiv)
    return record._replace(doctype="eprint") if is_preprint else record
