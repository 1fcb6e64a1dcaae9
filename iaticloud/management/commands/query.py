from argparse import ArgumentParser
from typing import Any
from urllib.parse import parse_qsl

from iaticloud.api.select import public_core, select
from iaticloud.commands import ProductCommand
from iaticloud.search import get_solr
from iaticloud.terminal import table
from solr import collections


class Command(ProductCommand):
    help = "Query a core with Solr's select parameters."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("core")
        parser.add_argument("parameters", nargs="?", default="", help="for example 'q=water&fl=iati_identifier'")
        parser.add_argument("--json", action="store_true", help="print the reply as the API would")

    def handle(self, *args: Any, **options: Any) -> None:
        core = public_core(options["core"])
        collections.ensure(get_solr(), [core])
        reply = select(core, parse_qsl(options["parameters"]))
        if options["json"]:
            self.print_json(reply)
            return
        documents = reply["response"]["docs"]
        if headings := list(dict.fromkeys(name for document in documents for name in document)):
            self.stdout.write(table(headings, ([_cell(row.get(name)) for name in headings] for row in documents)))
        self.stdout.write(f"{len(documents)} of {reply['response']['numFound']} shown")


def _cell(value: Any) -> Any:
    return " | ".join("" if item is None else str(item) for item in value) if isinstance(value, list) else value
