from argparse import ArgumentParser
from typing import Any

from direct_indexing.ledger.lookup import datasets_named
from direct_indexing.models import Problem
from iaticloud.console.commands import ProductCommand
from iaticloud.console.terminal import table

COLUMNS = ("activity", "line", "kind", "field", "text", "action")


class Command(ProductCommand):
    help = "List what was repaired, left out or refused, and why."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", nargs="?", help="a name, publisher/name or id")
        parser.add_argument("--kind", help="only this kind, such as 'bad date'")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        problems = Problem.objects.order_by("dataset__publisher__name", "dataset__name", "line", "id")
        if options["dataset"]:
            problems = problems.filter(dataset__in=datasets_named(options["dataset"]))
        if options["kind"]:
            problems = problems.filter(kind=options["kind"])
        listed = problems.values_list("dataset__publisher__name", "dataset__name", *COLUMNS)
        rows = [(f"{publisher}/{name}", *rest) for publisher, name, *rest in listed.iterator()]
        headings = ("dataset", *COLUMNS)
        if options["json"]:
            self.print_json([dict(zip(headings, row, strict=True)) for row in rows])
        else:
            self.stdout.write(table(headings, rows) if rows else "No problems.")
