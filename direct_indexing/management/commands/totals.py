from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from direct_indexing.totals import sheets
from direct_indexing.totals.dimensions import DIMENSIONS, TIME
from direct_indexing.totals.parsing import OPTIONS, parse
from direct_indexing.totals.question import LARGEST_FIRST
from direct_indexing.totals.reply import answer, headings
from iaticloud.api.interface import as_typed
from iaticloud.console.commands import ProductCommand
from iaticloud.console.terminal import printable, table
from iaticloud.errors import Refused


class Command(ProductCommand):
    help = f"Who spends how much, where, on what. Filters and groups: {', '.join(DIMENSIONS)}."
    reads_the_index = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("parameters", nargs="?", default="", help="for example 'group_by=country,year&q=water'")
        parser.add_argument("file", nargs="?", type=Path, help="write a .csv or .xlsx file")
        parser.add_argument("--json", action="store_true", help="print the reply as the API would")
        parser.epilog = f"Options among the parameters: {', '.join(OPTIONS)}."

    def handle(self, *args: Any, **options: Any) -> None:
        file: Path | None = options["file"]
        if file and file.suffix[1:].lower() not in sheets.CONTENT_TYPES:
            raise Refused(f"The file's name must end in .csv or .xlsx, not {file.name}.")
        question = parse(as_typed(options["parameters"]))
        if not question.sort and not set(question.group_by) & set(TIME):
            question = replace(question, sort=LARGEST_FIRST)
        reply = answer(question)
        if file:
            file.expanduser().write_bytes(b"".join(sheets.file_chunks(file.suffix[1:].lower(), question, reply)))
        if options["json"]:
            self.print_json(reply)
            return
        if question.group_by and not file:
            rows = (list((row | {"value": Money(row["value"])}).values()) for row in reply["rows"])
            self.stdout.write(table(headings(question), rows, widest=50) + "\n\n")
        for label, text in sheets.notes(question, reply):
            self.stdout.write(printable(f"{label}: {text}"))


class Money(float):
    def __str__(self) -> str:
        return f"{self:,.2f}"
