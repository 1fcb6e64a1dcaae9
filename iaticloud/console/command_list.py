"""What `help` prints: the product's commands, each with a line on what it does."""

import re
import textwrap

from django.conf import settings
from django.core.management import get_commands, load_command_class

from iaticloud.console.commands import invocation

# What a newcomer needs, in the order of need. The rest follow by name.
FIRST = ("serve", "index", "sync", "query", "totals", "export")
FOR_DEVELOPERS = ("test", "lint", "benchmark")
WIDTH = 118


def help_text(with_others: bool = False) -> str:
    """Returns the list of commands. Those of Django and other libraries come last, and only `with_others`."""
    our_apps = {"iaticloud", *settings.PRODUCT_APPS}
    ours = {name for name, app in get_commands().items() if app in our_apps}
    sections = [
        f"Usage: {invocation()} COMMAND [ARGUMENTS]",
        _section("Commands", [*FIRST, *sorted(ours.difference(FIRST, FOR_DEVELOPERS))]),
        _section("For developers", list(FOR_DEVELOPERS)),
    ]
    closing = f"`{invocation()} help COMMAND` describes one command and its arguments."
    if with_others:
        sections.append(_section("Commands of Django and other libraries", sorted(get_commands().keys() - ours)))
    else:
        closing += f"\n`{invocation()} help --all` lists Django's commands too, such as those for users and passwords."
    return "\n\n".join([*sections, closing])


def _section(heading: str, names: list[str]) -> str:
    column = max(map(len, names))
    lines = [f"{heading}:"]
    for name in names:
        summary = textwrap.shorten(_first_sentence(name), WIDTH - column - 4, placeholder=" ...")
        lines.append(f"  {name.ljust(column)}  {summary}".rstrip())
    return "\n".join(lines)


def _first_sentence(command: str) -> str:
    description = load_command_class(get_commands()[command], command).help
    return re.split(r"(?<=\.)\s+(?=[A-Z])", str(description), maxsplit=1)[0]
