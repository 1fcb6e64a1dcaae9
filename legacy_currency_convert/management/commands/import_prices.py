from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from iaticloud.console.commands import ProductCommand
from legacy_currency_convert.jobs.prices import import_file
from legacy_currency_convert.prices import deflator


class Command(ProductCommand):
    help = "Load the GDP deflator of the United States, for constant prices, from a CSV file or a World Bank reply."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--json", action="store_true", help="Print the stored index of each year as JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        before = deflator.current()
        series = import_file(options["file"])
        if options["json"]:
            self.print_json({str(year): series.index_of(year) for year in series.years})
        else:
            self.stdout.write(f"Stored the GDP deflator for {series.first_year} to {series.last_year}.")
        if not all(map(series.covers, before.years)):
            self.stderr.write(
                f"The series before it covered {before.first_year} to {before.last_year}. "
                "Constant prices of the years that are now beyond the series count as estimated."
            )
