from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand

from iaticloud.checks import SETTINGS_TAG
from iaticloud.console.commands import failures_as_messages
from iaticloud.stack import one_machine, services


class Command(BaseCommand):
    """Not a ProductCommand, which would migrate first: here Solr starts while the database is being migrated."""

    help = "Run the admin, the API, Solr, Redis, the workers, beat and Flower on loopback, until Ctrl-C."
    requires_system_checks = [SETTINGS_TAG]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=services.WEB_PORT, help="of the admin and the API")
        parser.add_argument("--flower-port", type=int, help=f"default: {services.FLOWER_PORT}, moved along with --port")

    def handle(self, *args: Any, **options: Any) -> None:
        with failures_as_messages():
            one_machine.serve(options["port"], options["flower_port"], self._say)

    def _say(self, line: str) -> None:
        # A closed terminal must not keep the stack from being tended, or from being stopped.
        with suppress(OSError):
            self.stdout.write(line)
            self.stdout.flush()
