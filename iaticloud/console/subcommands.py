"""Commands such as `hdx` and `references`, whose first argument names what to do."""

from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from iaticloud.console.commands import ProductCommand

Options = dict[str, Any]
Handler = Callable[[Any, Options], None]  # takes the command, to print with, and the parsed arguments


class Subcommands:
    """The subcommands of one command."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._parsers = parser.add_subparsers(required=True, metavar="SUBCOMMAND")

    def add(
        self, name: str, handler: Handler, help: str, *, needs_solr: bool = False, json: str = "print JSON"
    ) -> ArgumentParser:
        """Declares a subcommand and returns its parser. `json` describes its --json option; if empty, it has none."""
        parser = self._parsers.add_parser(name, help=help)
        parser.set_defaults(handler=handler, needs_solr=needs_solr)
        if json:
            parser.add_argument("--json", action="store_true", help=json)
        return parser


class CommandGroup(ProductCommand):
    """Runs the handler of the subcommand that was named, with Solr up if that one needs it."""

    def add_subcommands(self, subcommands: Subcommands) -> None:
        """Declares the group's subcommands."""
        raise NotImplementedError

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_subcommands(Subcommands(parser))

    def execute(self, *args: Any, **options: Any) -> Any:
        self.needs_solr = options["needs_solr"]
        return super().execute(*args, **options)

    def handle(self, *args: Any, **options: Any) -> None:
        options["handler"](self, options)
