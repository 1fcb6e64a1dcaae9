from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings

from direct_indexing.jobs.job import command_job
from direct_indexing.ledger import codelists
from direct_indexing.models import Entry
from iaticloud.console.commands import ProductCommand
from iaticloud.search import solr_running
from iaticloud.text.counts import counted


class Command(ProductCommand):
    help = "Load the names of sectors, regions and other codes, and put them on what is already indexed."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", nargs="?", default=settings.IATI_CODELIST_URL, metavar="DIR|URL")

    def handle(self, *args: Any, **options: Any) -> None:
        lists, failures = codelists.fetch(options["source"])
        is_indexed = Entry.objects.exists()
        with solr_running() if is_indexed else nullcontext(), command_job("import codelists") as job:
            changed = codelists.store(lists)
            rewritten = job.finish()["written"]["activity"] if is_indexed else 0
        for name, cause in failures.items():
            self.stderr.write(f"{name}: {cause}")
        activities = counted(rewritten, "activity", "activities")
        self.stdout.write(f"Read {counted(len(lists), 'codelist')}: {len(changed)} changed, {activities} rewritten.")
