from argparse import ArgumentParser
from typing import Any

from django.db.models import QuerySet

from direct_indexing.ledger.lookup import datasets_named, publisher_named
from direct_indexing.models import Problem, Publisher
from iaticloud.console.commands import ProductCommand
from iaticloud.console.terminal import table
from iaticloud.errors import Refused
from iaticloud.search import prepare_for_command, solr_running

COLUMNS = ("activity", "line", "kind", "field", "text", "action")


class Command(ProductCommand):
    help = "List what was repaired, left out or refused, and why. For a publisher, report what to mend first."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", metavar="DATASET|PUBLISHER", help="a name, publisher/name or id")
        parser.add_argument("--publisher", action="store_true", help="mean the publisher, if a dataset has its name")
        parser.add_argument("--kind", help="list only this kind, such as 'bad date'")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        problems = Problem.objects.all()
        if publisher := _publisher_meant(options["name"] or "", options["publisher"]):
            if not options["kind"]:
                self._print_report(publisher, options["json"])
                return
            problems = problems.filter(dataset__in=publisher.datasets.all())
        elif options["name"]:
            problems = problems.filter(dataset__in=datasets_named(options["name"]))
        if options["kind"]:
            problems = problems.filter(kind=options["kind"])
        self._print_problems(problems, options["json"])

    def _print_problems(self, problems: QuerySet[Problem], as_json: bool) -> None:
        problems = problems.order_by("dataset__publisher__name", "dataset__name", "line", "id")
        listed = problems.values_list("dataset__publisher__name", "dataset__name", *COLUMNS)
        rows = [(f"{publisher}/{name}", *rest) for publisher, name, *rest in listed.iterator()]
        headings = ("dataset", *COLUMNS)
        if as_json:
            self.print_json([dict(zip(headings, row, strict=True)) for row in rows])
        else:
            self.stdout.write(table(headings, rows) if rows else "No problems.")

    def _print_report(self, publisher: Publisher, as_json: bool) -> None:
        # These are slow to load, and a list of problems needs none of them.
        from direct_indexing.quality import report, report_text, validating

        with solr_running():
            prepare_for_command()
            validating.validate_now(validating.unvalidated().filter(publisher=publisher))
            publisher_report = report.report_on(publisher)
        if as_json:
            self.print_json(publisher_report)
        else:
            self.stdout.write(report_text.describe(publisher_report))


def _publisher_meant(name: str, insists: bool) -> Publisher | None:
    """Returns the publisher of this name, or None if there is no name or a dataset has it."""
    if not name and not insists:
        return None
    if not insists:
        try:
            datasets_named(name)
        except Refused:
            pass
        else:
            return None
    publisher = publisher_named(name)
    if publisher is None:
        raise Refused(f"There is no {'publisher' if insists else 'dataset'} {name}.")
    return publisher
