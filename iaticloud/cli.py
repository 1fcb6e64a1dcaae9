"""The entry point of every command."""

import gc
import io
import os
import sys
from importlib import import_module

# ADSReferencePipeline's command line, which operators have in their scripts.
REFERENCE_ACTIONS = ("RESOLVE", "DIAGNOSTICS", "STATS")
# Whoever reads a server's log, or runs code of their own, needs the traceback.
COMMANDS_WITH_TRACEBACKS = ("serve", "service", "shell")
ASKING_FOR_HELP: tuple[list[str], ...] = ([], ["help"], ["--help"], ["-h"])
ASKING_FOR_ALL_HELP = (["help", "--all"], ["help", "all"], ["help", "django"])


def main() -> None:
    """Run the command that the process's arguments name."""
    _use_utf8()
    program, *arguments = sys.argv
    if arguments and arguments[0] in REFERENCE_ACTIONS:
        arguments.insert(0, "references")
    _load_django()
    if arguments in ASKING_FOR_HELP or arguments in ASKING_FOR_ALL_HELP:
        print(import_module("iaticloud.console.command_list").help_text(with_others=arguments in ASKING_FOR_ALL_HELP))
    else:
        _execute(program, arguments)


def _use_utf8() -> None:
    """Publishers write in every script, whatever the locale can spell."""
    if sys.getfilesystemencoding() == "ascii":
        # Arguments and file names are affected too, and Python settles how to read those as it starts.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _execute(program: str, arguments: list[str]) -> None:
    try:
        import_module("django.core.management").execute_from_command_line([program, *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:  # Django's own commands raise all sorts of errors at a wrong argument
        if "--traceback" in arguments or arguments[0] in COMMANDS_WITH_TRACEBACKS:
            raise
        sys.exit(
            f"{arguments[0]} failed: {str(error) or type(error).__name__}\n"
            f"`help {arguments[0]}` lists its arguments, and --traceback shows where it failed."
        )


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
