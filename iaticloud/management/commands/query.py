import sys
from argparse import ArgumentParser
from typing import Any

from iaticloud.api import formats
from iaticloud.api.protocol.parameters import as_typed
from iaticloud.api.select import as_reply, core_or_table
from iaticloud.console import replies
from iaticloud.console.commands import ProductCommand, invocation
from iaticloud.errors import Refused


class Command(ProductCommand):
    help = "Query a core with Solr's select parameters."
    reads_the_index = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("core", help="a core, or a flat table such as locations")
        parser.add_argument("parameters", nargs="*", help="for example 'q=water&fl=iati_identifier'")
        parser.add_argument("--json", action="store_true", help="print the reply as the API would")

    def handle(self, *args: Any, **options: Any) -> None:
        pairs = [pair for line in options["parameters"] for pair in as_typed(line)]
        if options["json"]:
            pairs.insert(0, ("wt", "json"))
        chosen, results = formats.run(core_or_table(options["core"]), pairs)
        if options["json"]:
            self.print_json(as_reply(results))
        elif chosen is formats.JSON:
            self.stdout.write("\n\n".join(replies.sections(as_reply(results), results.plan.view.headings)))
        elif chosen.extension in ("xlsx", "parquet") and sys.stdout.isatty():
            raise Refused(f"A {chosen.extension} file cannot be shown here. Save it with `{invocation()} export`.")
        else:
            sys.stdout.buffer.writelines(chosen.write(results))
