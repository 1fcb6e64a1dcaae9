"""The catalogue's subcommands of `references`."""

from pathlib import Path
from typing import Any

import orjson

from iaticloud.commands import ProductCommand
from iaticloud.search import solr_running
from reference_pipeline.models.catalogue import Record
from reference_pipeline.reference import Reference
from reference_pipeline.resolving.service import resolve


def add_subcommands(subparsers: Any) -> None:
    parser = subparsers.add_parser("load", help="Add records to the catalogue, or update them.")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.set_defaults(run=load)
    parser = subparsers.add_parser("match", help="Resolve one string a line, storing nothing.")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true")
    parser.set_defaults(run=match)


def load(command: ProductCommand, options: dict[str, Any]) -> None:
    for path in options["files"]:
        for row in map(orjson.loads, path.read_bytes().splitlines()):
            values = {name: row.get(name) or "" for name in ("title", "volume", "page")}
            Record(bibcode=row["bibcode"], year=row["year"], **values).save()


def match(command: ProductCommand, options: dict[str, Any]) -> None:
    with solr_running():
        for found in resolve([Reference(line) for line in options["file"].read_text().splitlines()]):
            command.stdout.write(orjson.dumps({"bibcode": found.bibcode, "score": found.score}).decode())
