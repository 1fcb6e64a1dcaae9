import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from iaticloud.storage.home import SOURCE

CHECKS = {
    "style": [sys.executable, "-m", "ruff", "check"],
    "format": [sys.executable, "-m", "ruff", "format", "--check"],
    # import-linter cannot be run with -m, so this is the script that pip installed beside Python.
    "imports": [str(Path(sys.executable).with_name("lint-imports")), "--no-logo"],
    "types": [sys.executable, "-m", "mypy"],
}


class Command(BaseCommand):
    help = "Check the code's style, format, imports and types."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--only", nargs="+", choices=CHECKS, default=CHECKS, help="run just these checks")

    def handle(self, *args: Any, **options: Any) -> None:
        failed = [name for name in options["only"] if subprocess.call(CHECKS[name], cwd=SOURCE) != 0]
        if failed:
            raise CommandError(f"Failed: {', '.join(failed)}")
