import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from iaticloud.api import formats
from iaticloud.api.protocol.parameters import as_typed
from iaticloud.api.select import core_or_table
from iaticloud.console.commands import ProductCommand
from iaticloud.console.terminal import progress_bar
from iaticloud.errors import Refused
from iaticloud.storage.atomic_files import write_atomically


class Command(ProductCommand):
    help = "Save every match of a query to a file. Its ending chooses the format, unless the query has wt."
    reads_the_index = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("core", help="a core, or a flat table such as locations")
        parser.add_argument("parameters", help="for example 'q=water&fl=iati_identifier'")
        parser.add_argument("file", help="a .csv, .xlsx, .jsonl, .json, .parquet or .xml file; - for standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        core, file = core_or_table(options["core"]), options["file"]
        pairs = as_typed(options["parameters"])
        if not any(name == "wt" for name, _ in pairs):
            pairs.append(("wt", "csv" if file == "-" else _format_of(file)))
        chosen, results = formats.run(core, [*pairs, ("rows", "all")])
        with progress_bar() as show:
            results.on_progress = lambda done: show("Exporting", done, results.size)
            if file == "-":
                sys.stdout.buffer.writelines(chosen.write(results))
                return
            _save(Path(file).expanduser(), chosen.write(results))
        if chosen.holds_facets:
            self.stdout.write(f"Saved the counts of the facets to {file}.")
            return
        what = f"the {core.shown_as.name} of " if core.shown_as else ""
        self.stdout.write(f"Saved {what}{results.delivered:,} documents of the {core.name} core to {file}.")


def _format_of(file: str) -> str:
    by_ending = {f".{each.extension}": each.name for each in formats.formats() if each.name and not each.holds_facets}
    if (ending := Path(file).suffix.lower()) not in by_ending:
        raise Refused(f"The name {file} does not tell the format. End it in one of: {', '.join(by_ending)}.")
    return by_ending[ending]


def _save(path: Path, chunks: Iterable[bytes]) -> None:
    """The file appears only when it is whole, and an earlier one stays until then."""
    if not path.parent.is_dir() or path.is_dir():
        raise Refused(f"{path} is a folder." if path.is_dir() else f"There is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        # A pipe or a device must be written to, never replaced.
        with path.open("wb") as file:
            file.writelines(chunks)
    else:
        write_atomically(path.resolve(), chunks)
