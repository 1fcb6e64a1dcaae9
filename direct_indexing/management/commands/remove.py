from argparse import ArgumentParser
from typing import Any

from direct_indexing.jobs import recovery, summaries
from direct_indexing.jobs.job import command_job
from direct_indexing.ledger.lookup import datasets_named
from iaticloud.console.commands import ProductCommand
from iaticloud.errors import Refused


class Command(ProductCommand):
    help = "Take datasets out of every core."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("datasets", nargs="+", metavar="DATASET", help="a name, publisher/name or id")

    def handle(self, *args: Any, **options: Any) -> None:
        with command_job(recovery.REMOVE_COMMAND) as job:
            chosen = []
            for name in options["datasets"]:
                first, *others = datasets_named(name)
                if others:
                    raise Refused(f"{name} could be {first} or {others[0]}. Give it as publisher/name.")
                chosen.append(first.pk)
            job.remove(chosen)
            summary = job.finish()
        self.stdout.write("\n".join(summaries.describe(summary)))
