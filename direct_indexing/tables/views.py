"""The tables and the latest snapshot over HTTP."""

from collections.abc import Iterator
from difflib import get_close_matches

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from direct_indexing.tables import snapshots
from direct_indexing.tables.cores import every_table, table_cores
from direct_indexing.tables.datapackage import schema_of
from iaticloud.api.interface import download_response, json_response, parameters_of, public_endpoint, select_response
from iaticloud.exports.cells import CHUNK_BYTES


@public_endpoint
def list_tables(request: HttpRequest) -> HttpResponseBase:
    """Every table, with its columns and keys."""
    listed = [
        {"name": name, "description": table.description, "schema": schema_of(table)}
        for name, table in every_table().items()
    ]
    return json_response({"tables": listed})


@public_endpoint
def table_rows(request: HttpRequest, name: str) -> HttpResponseBase:
    """A table's rows for the activities that a search finds: all of them, unless `rows` says how many."""
    if name not in table_cores():
        advice = "".join(f" Did you mean {near}?" for near in get_close_matches(name[:100], table_cores(), 1))
        raise Http404(f"There is no table {name[:100]}.{advice} /api/v2/tables lists them.")
    return select_response(table_cores()[name], [*parameters_of(request), ("rows", "all")])


@public_endpoint
def latest_snapshot(request: HttpRequest, file: str = snapshots.DESCRIPTOR) -> HttpResponseBase:
    """Leads to a file of the latest snapshot, under an address whose content never changes."""
    name = snapshots.latest()
    if not name:
        raise Http404("No snapshot has been written. An operator can enable the periodic task that writes them.")
    return redirect("snapshot-file", name, file)


@public_endpoint
def snapshot_file(request: HttpRequest, name: str, file: str) -> HttpResponseBase:
    """One file of a stored snapshot."""
    stored = f"{snapshots.STORED_FOLDER}/{name}/{file}"
    if not default_storage.exists(stored):
        raise Http404("There is no such file. Only the two latest snapshots are kept.")
    if file == snapshots.DESCRIPTOR:
        return download_response(_pieces(stored), "", "application/json")
    response = download_response(_pieces(stored), file, "application/vnd.apache.parquet")
    response["Content-Length"] = default_storage.size(stored)
    return response


def _pieces(stored: str) -> Iterator[bytes]:
    with default_storage.open(stored) as file:
        yield from file.chunks(CHUNK_BYTES)
