import pkgutil
import sys
import tempfile
from argparse import ArgumentParser
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from iaticloud.console.commands import ProductCommand
from iaticloud.console.terminal import table
from iaticloud.storage.home import SOURCE
from solr.server import LocalSolr


class Command(ProductCommand):
    help = "Measure speed, size and memory in a scratch home. Needs the source checkout."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        names = [module.name for module in pkgutil.iter_modules([str(SOURCE / "benchmarks")]) if module.name[0] != "_"]
        parser.add_argument("names", nargs="*", default=["indexing"], metavar="NAME", help=f"of: {', '.join(names)}")
        parser.add_argument("--solr", help="a running Solr to use, instead of a new one")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            modules = [import_module(f"benchmarks.{name}") for name in options["names"]]
        except ModuleNotFoundError as error:
            raise CommandError(f"There is no such benchmark: {error}") from None
        figures = []
        with tempfile.TemporaryDirectory(prefix="iaticloud-benchmark-") as scratch:
            solr = LocalSolr(Path(scratch, "solr"), settings.CACHE, settings.SOLR_HEAP)
            with nullcontext() if options["solr"] else solr.running():
                for module in modules:
                    for figure in module.run(options["solr"] or solr.url, Path(tempfile.mkdtemp(dir=scratch))):
                        print(f"{figure.name}: {figure.value:.4g} {figure.unit}", file=sys.stderr)
                        figures.append(figure)
        if options["json"]:
            self.print_json([figure._asdict() for figure in figures])
        else:
            rows = ((each.name, float(f"{each.value:.4g}"), each.unit, each.target) for each in figures)
            self.stdout.write(table(("figure", "value", "unit", "target"), rows))
