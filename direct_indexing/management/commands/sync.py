from argparse import ArgumentParser
from typing import Any

from direct_indexing.jobs import summaries, syncing
from direct_indexing.jobs.job import command_job
from iaticloud.console.commands import ProductCommand


class Command(ProductCommand):
    help = "Follow the IATI feed once, as the task direct_indexing.tasks.start does, without a broker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rebuild", action="store_true", help="build new cores beside the live ones, and swap")
        parser.add_argument("--keep-withdrawn", action="store_true", help="keep datasets that have left the feed")
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        arguments = {"update": not options["rebuild"], "drop": not options["keep_withdrawn"]}
        kind = "rebuild" if options["rebuild"] else "update"
        with command_job(kind, "direct_indexing.tasks.start", **arguments) as job:
            summary = syncing.sync(job, **arguments)
        summary = summary | {"refused": job.refused}
        if options["json"]:
            self.print_json(summary)
        else:
            self.stdout.write("\n".join(summaries.describe(summary)))
