from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from iaticloud.console.commands import ProductCommand
from iaticloud.errors import Refused
from legacy_currency_convert.jobs.dumping import dump_rates


class Command(ProductCommand):
    help = "Write the monthly averages as JSON, which import_rates can read."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: in the file storage")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        if path and path.exists() and not path.is_file():
            raise Refused(f"{path} is not a file.")
        written = dump_rates(path and path.resolve())
        self.stdout.write(f"Wrote {written['rates']:,} rates to {written['file']}.")
