import gc
import sys
from importlib import import_module

# ADSReferencePipeline's command line, which operators have in their scripts.
REFERENCE_ACTIONS = ("RESOLVE", "DIAGNOSTICS", "STATS")


def main() -> None:
    program, *arguments = sys.argv
    if arguments and arguments[0] in REFERENCE_ACTIONS:
        arguments.insert(0, "references")
    _load_django()
    import_module("django.core.management").execute_from_command_line([program, *arguments])


def _load_django() -> None:
    """With the garbage collector off: loading makes many objects and no garbage."""
    gc.disable()
    import django
    from django.core.exceptions import ImproperlyConfigured

    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    gc.freeze()
    gc.enable()
