from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from iaticloud.console.commands import ProductCommand
from legacy_currency_convert.jobs.importing import describe, import_files


class Command(ProductCommand):
    help = "Load exchange rates from a monthly CSV file, a JSON dump or a saved IMF reply."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--json", action="store_true", help="Print the counts as JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        changes, skipped = import_files(options["files"])
        if options["json"]:
            self.print_json(asdict(changes) | {"skipped": dict(skipped)})
            return
        self.stdout.write(f"Rates: {changes}.")
        if skipped:
            self.stdout.write(f"Skipped {describe(skipped)}.")
