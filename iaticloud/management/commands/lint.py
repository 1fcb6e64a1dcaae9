import subprocess
import sys
from typing import Any

from django.core.management import BaseCommand, CommandError

from iaticloud.storage.home import SOURCE

CHECKS = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",))


class Command(BaseCommand):
    help = "Run ruff on all code and mypy on the source."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        failed = [" ".join(check) for check in CHECKS if subprocess.call([sys.executable, "-m", *check], cwd=SOURCE)]
        if failed:
            raise CommandError(f"Failed: {', '.join(failed)}")
