import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import orjson
from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from iaticloud.errors import Refused
from iaticloud.search import prepare_for_command, solr_running
from iaticloud.storage.database import migrate_if_needed
from solr.errors import SolrError


def invocation() -> str:
    """Returns the words with which the user runs commands, for hints."""
    return "python3 run.py" if sys.argv[0].endswith(".py") else "iaticloud"


@contextmanager
def failures_as_messages() -> Iterator[None]:
    """Ends the command with a message, and no traceback, on Ctrl-C or on a failure that is no bug."""
    try:
        yield
    except BrokenPipeError:
        sys.exit(141)
    except (Refused, SolrError, OSError, OperationalError) as error:
        raise CommandError(str(error)) from error
    except KeyboardInterrupt:
        raise CommandError("Interrupted.", returncode=130) from None


class ProductCommand(BaseCommand):
    """Brings the database up to date and Solr up, and turns expected failures into a message and exit code 1."""

    needs_solr = True
    reads_the_index = False  # if so, an upgrade or an update that stopped part of the way is finished first
    # The checks import every view and admin class, which costs more than most commands do.
    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> Any:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with failures_as_messages():
            migrate_if_needed()
            with solr_running() if self.needs_solr else nullcontext():
                if self.reads_the_index:
                    prepare_for_command()
                return super().execute(*args, **options)

    def print_json(self, value: Any) -> None:
        """Prints a value as indented JSON."""
        self.stdout.write(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())
