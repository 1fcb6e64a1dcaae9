from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from direct_indexing.jobs.job import command_job
from direct_indexing.ledger import codelists
from direct_indexing.models import Entry
from iaticloud.console.commands import ProductCommand
from iaticloud.search import solr_running
from iaticloud.text.counts import counted


class Command(ProductCommand):
    help = "Load the codelists and the other lists that validation needs, and put codes' names on what is indexed."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", nargs="?", metavar="DIR|URL")

    def handle(self, *args: Any, **options: Any) -> None:
        source = options["source"]
        lists, failures = codelists.fetch(source) if source else codelists.fetch_latest()
        is_indexed = Entry.objects.exists()
        with solr_running() if is_indexed else nullcontext(), command_job("import codelists") as job:
            changed = codelists.store(lists)
            rewritten = job.finish()["written"]["activity"] if is_indexed else 0
        for name, cause in failures.items():
            self.stderr.write(f"{name}: {cause}")
        activities = counted(rewritten, "activity", "activities")
        self.stdout.write(f"Read {counted(len(lists), 'codelist')}: {len(changed)} changed, {activities} rewritten.")
