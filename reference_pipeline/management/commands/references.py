from argparse import ArgumentParser
from typing import Any

from iaticloud.console.commands import ProductCommand
from reference_pipeline.catalogue import commands as catalogue
from reference_pipeline.pipeline import arguments as pipeline


class Command(ProductCommand):
    help = "Load a catalogue, resolve reference lists against it, and report on the results."
    # The subcommands that need Solr start it themselves.
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        subparsers = parser.add_subparsers(required=True, metavar="SUBCOMMAND")
        catalogue.add_subcommands(subparsers)
        pipeline.add_subcommands(subparsers)

    def handle(self, *args: Any, **options: Any) -> None:
        options["run"](self, options)
