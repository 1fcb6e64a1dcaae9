"""BibTeX and BibLaTeX entries as catalogue records."""

import logging
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

import bibtexparser
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Entry as Block

from iaticloud.errors import Refused
from reference_pipeline.catalogue.records import cleaned_record, surname_first
from reference_pipeline.reference import RecordValues
from reference_pipeline.text import identifiers
from reference_pipeline.text.latex import as_text

# It would log each broken entry, which we report ourselves.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

_DOCTYPES = {
    **dict.fromkeys(["inproceedings", "conference"], "inproceedings"),
    **dict.fromkeys(["inbook", "incollection"], "inbook"),
    **dict.fromkeys(["phdthesis", "mastersthesis", "thesis"], "phdthesis"),
    **dict.fromkeys(["techreport", "report"], "techreport"),
    **{name: name for name in ("article", "book", "proceedings", "software")},
}
_INHERITED = ("year", "date", "volume", "series", "journal")
_LINKS = ("doi", "eprint", "arxivid", "eid", "journal", "url", "howpublished")
_VERBATIM = re.compile(r"\\(?:url|doi)\b|[\\{}]")
_PARTICLE = re.compile(r"(?<= )[a-z]")
_ADS_ADDRESS = re.compile(r"(?:/abs/|bibcode=)([^/]{19})")


def read(text: str) -> Iterator[tuple[int, RecordValues | Refused]]:
    """Yields each entry's line and its record, or what is wrong with it. Of two with one key, the later stands."""
    library = bibtexparser.parse_string(text, parse_stack=[])
    strings: dict[str, str] = {}
    for string in library.strings:
        strings[string.key.lower()] = _value(string.value, strings)
    blocks = list(library.entries)
    for failed in library.failed_blocks:
        if isinstance(failed.ignore_error_block, Block):
            blocks.append(failed.ignore_error_block)
        elif failed.ignore_error_block is None:
            yield (failed.start_line or 0) + 1, Refused("This entry's braces, quotes or commas do not add up.")
    blocks.sort(key=lambda block: block.start_line or 0)
    fields = [{field.key.lower(): _value(field.value, strings) for field in block.fields} for block in blocks]
    by_key = {block.key.lower(): own for block, own in zip(blocks, fields, strict=True)}
    for block, own in zip(blocks, fields, strict=True):
        parent = by_key.get(own.get("crossref", "").lower(), {})
        inherited = {name: value for name, value in parent.items() if name in _INHERITED}
        if "title" in parent:
            inherited["booktitle"] = parent.get("booktitle", parent["title"])
        try:
            yield (block.start_line or 0) + 1, _record(block.entry_type.lower(), block.key, inherited | own)
        except Refused as problem:
            yield (block.start_line or 0) + 1, problem


def _value(raw: str, strings: Mapping[str, str]) -> str:
    """Joins the pieces around each top-level #, and expands @string names."""
    pieces, piece = [], ""
    for part in raw.split("#"):
        piece += part
        bare = piece.strip()
        if bare.count("{") > bare.count("}") or (bare[:1] == '"' and not bare[1:].endswith('"')):
            piece += "#"
        else:
            pieces.append(bare[1:-1] if bare[:1] in ("{", '"') else strings.get(bare.lower(), bare))
            piece = ""
    return "".join(pieces) + piece.removesuffix("#")


def _record(kind: str, key: str, fields: Mapping[str, str]) -> RecordValues:
    def first(*names: str) -> str:
        return as_text(next((fields[name] for name in names if fields.get(name)), ""))

    address = _ADS_ADDRESS.search(unquote(fields.get("adsurl", "")).replace("\\", ""))
    bibcode = first("bibcode") or (address[1] if address and identifiers.is_bibcode(address[1]) else key)
    pub = first("journal", "journaltitle", "booktitle", "series", "school", "institution", "publisher")
    links = [_VERBATIM.sub("", fields.get(name, "")) for name in _LINKS]
    # A note's DOI is as often that of an erratum or a reprint.
    links.append(identifiers.extract(fields.get("note", ""))[0].arxiv)
    people = split_multiple_persons_names(fields.get("author") or fields.get("editor", ""))
    record = cleaned_record(
        bibcode,
        [_inverted(name) for name in people if name != "others"],
        links,
        title=first("title"),
        year=first("year", "date"),
        pub=pub,
        issue=first("number", "issue") if kind == "article" else "",
        pmid=first("pmid"),
        isbn=first("isbn"),
        volume=first("volume"),
        pages=first("articleno", "pages", "eid"),
        doctype=_DOCTYPES.get(kind, "misc"),
    )
    is_preprint = "arxiv" in pub.lower() or (not pub and kind != "book" and record.arxiv)
    return record._replace(doctype="eprint") if is_preprint else record


def _inverted(name: str) -> str:
    text = surname_first(" ".join(as_text(name).split()))
    if "," in text:
        surname, *suffix, given = text.split(",")
        return ",".join([surname, given, *suffix])
    if " " not in text or (name.startswith("{") and name.count("{") == 1 and name.endswith("}")):
        return text
    particle = _PARTICLE.search(text)
    start = particle.start() if particle else text.rindex(" ") + 1
    return f"{text[start:]}, {text[:start].strip()}"
