import time
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from direct_indexing.jobs import summaries
from direct_indexing.jobs.job import command_job
from direct_indexing.ledger.loading import Result
from direct_indexing.sources.arguments import catalogue_of
from iaticloud.console.commands import ProductCommand, invocation


class Command(ProductCommand):
    help = "Index IATI XML files, folders of <publisher>/<dataset>.xml, ZIP archives, dumps and URLs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sources", nargs="+", metavar="PATH|URL")
        parser.add_argument("--keep-deleted", action="store_true", help="keep datasets whose files have gone")
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        started = time.monotonic()
        with command_job("index") as job, catalogue_of(options["sources"]) as catalogue:
            job.index(catalogue, options["keep_deleted"])
            summary = job.finish() | {"refused": job.refused, "skipped": catalogue.skipped}
        indexed = job.results[Result.LOADED] + job.results[Result.UNCHANGED]
        if options["json"]:
            self.print_json(summary | {"seconds": round(time.monotonic() - started, 2)})
        else:
            self.stdout.write("\n".join(summaries.describe(summary)))
            if indexed:
                self.stdout.write(
                    f"\nQuery it:\n  {invocation()} query activity 'q=water&fl=iati_identifier,title_narrative'\n"
                    f"  {invocation()} serve    # then open http://127.0.0.1:8000/api/v2/activity?q=water"
                )
        if not indexed:
            raise CommandError("Nothing could be indexed." if job.refused else "No XML files were found.")
