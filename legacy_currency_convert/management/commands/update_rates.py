from argparse import ArgumentParser
from typing import Any

from iaticloud.console.commands import ProductCommand
from legacy_currency_convert.jobs.storing import Changes
from legacy_currency_convert.jobs.updating import update_rates


class Command(ProductCommand):
    help = "Fetch the IMF's exchange rates now, as the daily task does."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="Print the counts as JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        counts = update_rates(in_background=False)
        if options["json"]:
            self.print_json(counts)
        else:
            del counts["failures"]
            self.stdout.write(f"Rates: {Changes(**counts)}.")
