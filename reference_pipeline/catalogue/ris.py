"""RIS entries as catalogue records."""

from collections.abc import Iterable, Iterator

from iaticloud.errors import Refused
from reference_pipeline.catalogue.records import record_with_any_id
from reference_pipeline.reference import RecordValues
from reference_pipeline.text import ris

_DOCTYPES = {
    **dict.fromkeys(["JOUR", "EJOUR", "JFULL", "MGZN", "INPR"], "article"),
    **dict.fromkeys(ris.BOOKS, "book"),
    **dict.fromkeys(["CHAP", "ECHAP"], "inbook"),
    **dict.fromkeys(["CONF", "CPAPER"], "inproceedings"),
    "THES": "phdthesis",
    "RPRT": "techreport",
    "COMP": "software",
}


def read(lines: Iterable[str]) -> Iterator[tuple[int, RecordValues | Refused]]:
    """Yields each entry's line and its record, or what is wrong with it."""
    for entry in ris.entries(lines):
        try:
            yield entry.line, _record(entry)
        except Refused as problem:
            yield entry.line, problem


def _record(entry: ris.RisEntry) -> RecordValues:
    pub = entry.journal() or entry.first("PB")
    doctype = "eprint" if "arxiv" in pub.lower() else _DOCTYPES.get(entry.kind, "misc")
    return record_with_any_id(
        entry.first("ID"),
        entry.people(),
        [entry.first("DO"), *entry.get("UR", ()), entry.first("M3")],
        title=entry.title(),
        year=entry.first("PY", "Y1", "DA"),
        pub=pub,
        volume=entry.first("VL"),
        issue=entry.first("IS"),
        pages=f"{entry.first('SP', 'C7')}-{entry.first('EP')}".strip("-"),
        pmid=entry.pmid(),
        isbn=entry.get("SN"),
        doctype=doctype,
    )
