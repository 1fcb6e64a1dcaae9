"""Runs each command or operation that it reads from standard input, and prints a line of JSON after it.

One process does them all, because starting Django takes longer than these small jobs do.
"""

import io
import json
import sys
import traceback

import django
from django.core.management import call_command
from django.db import connection


def _carry_out(name: str, *arguments: str) -> object:
    # It imports models, so Django must be set up first.
    from harness.faults_operations import OPERATIONS

    if name in OPERATIONS:
        return OPERATIONS[name](*arguments)
    call_command(name, *arguments, stdout=io.StringIO())
    return None


if __name__ == "__main__":
    django.setup()
    for line in sys.stdin:
        try:
            reply = {"result": _carry_out(*json.loads(line))}
        except Exception:
            reply = {"error": traceback.format_exc()}
        # The database may be stopped before the next one.
        connection.close()
        print(json.dumps(reply), flush=True)
