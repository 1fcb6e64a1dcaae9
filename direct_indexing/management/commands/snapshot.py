import gc
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from direct_indexing.jobs.job import command_job
from direct_indexing.tables import snapshots
from iaticloud.console.commands import ProductCommand
from iaticloud.console.terminal import table


class Command(ProductCommand):
    help = "Write every flat table as Parquet into a folder, with a datapackage.json that describes them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument("--json", action="store_true", help="print each table's number of rows as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        # It makes millions of short-lived rows and hardly any cycles.
        gc.set_threshold(50_000)
        with command_job("snapshot") as job:
            rows = snapshots.write(job, options["folder"].expanduser())
        if options["json"]:
            self.print_json({"rows": rows})
            return
        self.stdout.write(table(("table", "rows"), [(name, count) for name, count in rows.items() if count]))
        self.stdout.write(f"\nSaved {len(rows)} tables to {options['folder']}.")
