"""Runs each command that it reads from standard input, and prints a line after it.

One process does them all, because starting Django takes longer than these small jobs do.
"""

import io
import json
import sys

import django
from django.core.management import call_command

if __name__ == "__main__":
    django.setup()
    for line in sys.stdin:
        call_command(*json.loads(line), stdout=io.StringIO())
        print("done", flush=True)
