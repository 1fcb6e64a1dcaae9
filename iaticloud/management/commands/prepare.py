from itertools import chain
from typing import Any

from iaticloud.checks import SETTINGS_TAG
from iaticloud.console.commands import ProductCommand
from iaticloud.stack.preparation import prepare_database, prepare_index
from iaticloud.stack.servers import create_cores


class Command(ProductCommand):
    help = "Migrate, and create the periodic tasks, the cores and the first user where they are missing."
    requires_system_checks = [SETTINGS_TAG]

    def handle(self, *args: Any, **options: Any) -> None:
        create_cores()
        for line in chain(prepare_database(), prepare_index()):
            self.stdout.write(line)
