"""A reply as tables, for the terminal."""

from collections.abc import Iterator
from typing import Any

from iaticloud.console.terminal import cut, printable, table
from iaticloud.exports.cells import as_text
from solr.fields import Document

MOST_COLUMNS = 8
WIDEST_VALUE = 160


def sections(reply: Document, order: list[str]) -> Iterator[str]:
    """Yields each part of a reply as text. `order` lists the field names as the user asked for them."""
    if listed := reply.get("response"):
        yield from _documents(listed["docs"], order)
        yield f"{len(listed['docs'])} of {listed['numFound']} shown"
    for name, grouping in reply.get("grouped", {}).items():
        for group in grouping.get("groups", [grouping]):
            yield printable(f"{name} {group.get('groupValue', '')}: {group['doclist']['numFound']} found")
            yield from _documents(group["doclist"]["docs"], order)
    yield from _facets(reply.get("facet_counts", {}))
    for name, figures in reply.get("stats", {}).get("stats_fields", {}).items():
        yield table((name, "value"), ((figure, _cell(value)) for figure, value in (figures or {}).items()))
    if rows := list(_json_facet_rows(reply.get("facets", {}), "")):
        yield table(("facet", "value"), rows, WIDEST_VALUE)
    if cursor := reply.get("nextCursorMark"):
        yield f"Next page: cursorMark={cursor}"
    if shown_only_in_json := [name for name in ("highlighting", "debug") if name in reply]:
        yield f"Add --json to see: {', '.join(shown_only_in_json)}."


def _documents(documents: list[Document], order: list[str]) -> Iterator[str]:
    present = {name for document in documents for name in document}
    headings = [name for name in order if name in present]
    if len(headings) > MOST_COLUMNS:
        # Too wide for a terminal, so each document gets a table of its own.
        for document in documents:
            values = ((name, cut(as_text(document[name]), WIDEST_VALUE)) for name in headings if name in document)
            yield table(("field", "value"), values)
    elif headings:
        yield table(headings, ([_cell(document.get(name)) for name in headings] for document in documents))


def _facets(counts: Document) -> Iterator[str]:
    ranges = {name: found["counts"] for name, found in counts.get("facet_ranges", {}).items()}
    listed = [*counts.get("facet_fields", {}).items(), *ranges.items(), *counts.get("facet_intervals", {}).items()]
    for name, values in [*listed, ("query", counts.get("facet_queries"))]:
        if values:
            pairs = values.items() if isinstance(values, dict) else zip(values[::2], values[1::2], strict=False)
            yield table((name, "count"), pairs)
    for name, items in counts.get("facet_pivot", {}).items():
        yield table((name, "count"), _pivot_rows(items, ""))


def _pivot_rows(items: list[Document], indent: str) -> Iterator[tuple[str, int]]:
    for item in items:
        yield indent + as_text(item["value"]), item["count"]
        yield from _pivot_rows(item.get("pivot", []), indent + "  ")


def _json_facet_rows(facet: Document, path: str) -> Iterator[tuple[str, Any]]:
    for name, value in facet.items():
        if name == "buckets":
            for bucket in value:
                yield from _json_facet_rows(bucket, f"{path}{bucket['val']} / ")
        elif isinstance(value, dict):
            yield from _json_facet_rows(value, f"{path}{name} / ")
        elif name != "val":
            yield path + name, _cell(value)


def _cell(value: Any) -> Any:
    """Numbers stay numbers, to be aligned right, unless Python would write them with an exponent."""
    if isinstance(value, list) and len(value) == 1:
        return _cell(value[0])
    if isinstance(value, list):
        return " | ".join(map(as_text, value))
    if isinstance(value, bool) or (isinstance(value, float) and "e" in repr(value)):
        return as_text(value)
    return value
