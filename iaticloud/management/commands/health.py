from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from iaticloud.console.terminal import table
from iaticloud.stack import health


class Command(BaseCommand):
    help = "Show which parts of the stack are up. Exits with 1 unless all of them are."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("parts", nargs="*", help=f"only these, of: {', '.join(health.PARTS)}")

    def handle(self, *args: Any, **options: Any) -> None:
        report = health.report(options["parts"])
        self.stdout.write(table(("part", "state"), ((name, health.STATES[up]) for name, up in report["parts"].items())))
        if not report["ok"]:
            raise CommandError("Not every part is up.")
