from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from iaticloud import registry
from iaticloud.console.commands import ProductCommand, invocation
from iaticloud.console.terminal import table


class Command(ProductCommand):
    help = "Compare every core and stored file with the database. The exit code is 1 while differences remain."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--fix", action="store_true", help="repair the differences, and compare again")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        found: dict[str, int] = {}
        remaining: dict[str, int] = {}
        for verify in registry.declared("verifying", "VERIFIERS"):
            counts = verify(options["fix"])
            found |= counts
            if options["fix"] and any(counts.values()):
                counts = verify(False)
            remaining |= counts
        if options["json"]:
            self.print_json({"found": found, "remaining": remaining})
        else:
            rows = ((name, found.get(name, 0), remaining.get(name, 0)) for name in found | remaining)
            self.stdout.write(table(("difference", "found", "remaining"), rows))
        if left := sum(remaining.values()):
            hint = "" if options["fix"] else f" To repair them: {invocation()} verify --fix"
            raise CommandError(f"Differences remaining: {left:,}.{hint}")
