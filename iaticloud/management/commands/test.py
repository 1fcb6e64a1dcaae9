import os
import sys
from collections.abc import Sequence

from django.core.management import BaseCommand

from iaticloud.storage.home import SOURCE


class Command(BaseCommand):
    help = "Run the tests. Arguments go to pytest."

    def run_from_argv(self, argv: Sequence[str]) -> None:
        os.chdir(SOURCE)
        # Much of the time goes on waiting for servers, so two test processes, each with its own, finish sooner.
        arguments = argv[2:] or ["--numprocesses=2", "--dist=loadfile"]
        os.execv(sys.executable, [sys.executable, "-m", "pytest", *arguments])
