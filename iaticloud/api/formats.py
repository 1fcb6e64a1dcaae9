"""The values of `wt`. An app adds its own in the list FORMATS of its formats.py."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

import orjson

from iaticloud import registry
from iaticloud.api.csv_options import csv_with_options
from iaticloud.api.protocol.parameters import Parameters
from iaticloud.api.results.fetching import Results
from iaticloud.api.select import json_chunks, search, xml_chunks
from iaticloud.errors import Refused
from iaticloud.exports import xlsx
from iaticloud.exports.cells import gathered
from iaticloud.exports.csv import CSV
from iaticloud.exports.facet_tables import facet_table
from solr.fields import Core, Kind


@dataclass(frozen=True)
class Format:
    name: str
    extension: str
    content_type: str
    description: str
    write: Callable[[Results], Iterator[bytes]]
    cores: tuple[str, ...] = ()  # when empty, every core
    stylesheets: tuple[str, ...] = ()  # it also answers `wt=xslt&tr=...` for these
    parameters: tuple[tuple[str, str], ...] = ()  # these replace the client's
    path: str = ""  # another name for its first core in addresses
    is_download: bool = True  # false for a reply that a browser shows, and that need hold no field
    holds_facets: bool = False  # it has the counts of the facets, and no documents

    def suits(self, core: Core) -> bool:
        """Returns whether the core can be written in this format."""
        return not self.cores or (core.shown_as or core).name in self.cores


def _csv(results: Results) -> Iterator[bytes]:
    view = results.plan.view
    return csv_with_options(results.plan.parameters, view.headings, results.rows(view.headings))


def _json_lines(results: Results) -> Iterator[bytes]:
    return gathered(orjson.dumps(document, option=orjson.OPT_APPEND_NEWLINE) for document in results.rendered())


def _xlsx(results: Results) -> Iterator[bytes]:
    columns = results.plan.view.columns
    dates = [position for position, column in enumerate(columns.values()) if column.kind is Kind.DATE]

    def with_dates(row: list[Any]) -> list[Any]:
        for position in dates:
            value = row[position]
            if value and (type(value) is str or len(value) == 1):
                row[position] = _moment(value if type(value) is str else value[0])
        return row

    return xlsx.xlsx_chunks(list(columns), map(with_dates, results.rows(list(columns))))


@lru_cache(maxsize=20_000)
def _moment(text: str | None) -> datetime | str | None:
    return datetime.fromisoformat(text) if text and re.match(r"(19|2\d)\d\d-", text) else text


def _parquet(results: Results) -> Iterator[bytes]:
    # pyarrow is slow to import.
    from iaticloud.exports.parquet import parquet_chunks

    columns = results.plan.view.columns
    return parquet_chunks(list(columns.values()), results.rows(list(columns), digits=False))


def _facets(results: Results) -> tuple[list[str], list[list[Any]]]:
    if not results.reply.keys() & {"facet_counts", "facets"}:
        raise Refused("This format holds the counts of facets, and none is asked for. Add facet.field=FIELD.")
    return facet_table(results.reply)


def _facets_csv(results: Results) -> Iterator[bytes]:
    return csv_with_options(results.plan.parameters, *_facets(results))


def _facets_xlsx(results: Results) -> Iterator[bytes]:
    return xlsx.xlsx_chunks(*_facets(results))


def _facet_format(
    kind: str, content_type: str, description: str, write: Callable[[Results], Iterator[bytes]]
) -> Format:
    fixed = (("rows", "0"), ("json.nl", "flat"))
    return Format(
        f"facets-{kind}", f"facets.{kind}", content_type, description, write, parameters=fixed, holds_facets=True
    )


JSON = Format(
    "json", "json", "application/json", "Solr's reply, with facets and counts.", json_chunks, is_download=False
)
SOLR_XML = Format("xml", "xml", "application/xml", "Solr's reply as XML.", xml_chunks, is_download=False)
_BUILT_IN = (
    JSON,
    Format("csv", "csv", CSV, "A table, with lists joined by |.", _csv),
    Format("jsonl", "jsonl", "application/x-ndjson", "One JSON document on each line.", _json_lines),
    Format("xlsx", "xlsx", xlsx.CONTENT_TYPE, "An Excel workbook, with real numbers and dates.", _xlsx),
    Format("parquet", "parquet", "application/vnd.apache.parquet", "Typed columns, with real lists.", _parquet),
    _facet_format("csv", CSV, "The counts of the facets, with a row for each value.", _facets_csv),
    _facet_format("xlsx", xlsx.CONTENT_TYPE, "The same counts as a workbook.", _facets_xlsx),
)


@cache
def formats() -> tuple[Format, ...]:
    """Returns the formats of every core, and then those that apps declare."""
    return (*_BUILT_IN, *registry.declared("formats", "FORMATS"))


def format_for(core: Core, parameters: Parameters) -> Format:
    """Returns the format that `wt` names, or refuses it with those that the core offers."""
    name = parameters.get("wt", "json").strip().lower()
    # The plainest query need not load every app's formats.
    if name == JSON.name:
        return JSON
    if name == "xslt":
        parameter, name = "tr", parameters.get("tr")
        known = {stylesheet: each for each in formats() for stylesheet in each.stylesheets}
    else:
        parameter, known = "wt", {each.name: each for each in formats() if each.name}
    if name in known and known[name].suits(core):
        return known[name]
    if name in known:
        raise Refused(f"{parameter}={name} is for these cores only: {', '.join(known[name].cores)}.")
    offered = ", ".join(key for key, each in known.items() if each.suits(core)) or "none"
    raise Refused(f"{parameter}={name[:100]} is not allowed. The {core.name} core offers: {offered}.")


def run(core: Core, pairs: Iterable[tuple[str, str]], chosen: Format | None = None) -> tuple[Format, Results]:
    """Runs a select request, and returns its format and the results for that format to write."""
    parameters = Parameters(pairs)
    chosen = chosen or format_for(core, parameters)
    if own := dict(chosen.parameters):
        parameters = Parameters([*(pair for pair in parameters.pairs if pair[0] not in own), *chosen.parameters])
    results = search(core, parameters)
    view = results.plan.view
    if chosen.is_download and not (view.headings if chosen.content_type == CSV else view.columns):
        raise Refused(f"fl names no field of the {core.name} core.")
    return chosen, results
