from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from iaticloud.checks import SETTINGS_TAG
from iaticloud.stack import heartbeats, services


class Command(BaseCommand):
    help = "Run one part of the stack in the foreground, for a container or a service manager. Run `prepare` first."
    requires_system_checks = [SETTINGS_TAG]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("part", choices=("web", *heartbeats.PARTS))
        parser.add_argument("--host", default="127.0.0.1", help="where web or flower listens")
        parser.add_argument("--port", type=int, help=f"default: {services.WEB_PORT} or {services.FLOWER_PORT}")

    def handle(self, *args: Any, **options: Any) -> None:
        port = options["port"]
        services.preload()
        services.services(options["host"], port or services.WEB_PORT, port or services.FLOWER_PORT)[options["part"]]()
