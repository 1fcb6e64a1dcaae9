import sys

from django.core.management import execute_from_command_line

# ADSReferencePipeline's command line, which operators have in their scripts.
REFERENCE_ACTIONS = ("RESOLVE", "DIAGNOSTICS", "STATS")


def main() -> None:
    program, *arguments = sys.argv
    if arguments and arguments[0] in REFERENCE_ACTIONS:
        arguments.insert(0, "references")
    execute_from_command_line([program, *arguments])
