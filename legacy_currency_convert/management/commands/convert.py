from argparse import ArgumentParser
from typing import Any

from iaticloud.console.commands import ProductCommand
from legacy_currency_convert.converting.amounts import convert


class Command(ProductCommand):
    help = "Convert an amount at a date, with the rate that the index uses."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("amount", metavar="AMOUNT")
        parser.add_argument("source", metavar="FROM", help="a currency code, such as EUR")
        parser.add_argument("target", metavar="TO")
        parser.add_argument("date", metavar="DATE", help="a day or a month, such as 2020-03-15")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        result = convert(options["amount"], options["source"], options["target"], options["date"])
        if options["json"]:
            self.print_json(result)
            return
        value = result["value"]
        shown = f"{value:.4g}" if 0 < abs(value) < 1 else f"{value:.2f}"
        caveat = " (estimated)" if result["estimated"] else ""
        self.stdout.write(
            f"{result['amount']:.15g} {result['from']} = {shown} {result['to']}\n"
            f"rate    {result['rate']:.10g} {result['to']} per {result['from']}\n"
            f"source  {result['source']}\n"
            f"month   {result['month']}{caveat}"
        )
