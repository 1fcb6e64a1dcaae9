"""Codes and caveats as a page words them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from direct_indexing.totals import labels, sheets
from solr.fields import Document

Namer = Callable[[str], str]

CURRENCIES_NAMED = 4


def namer(dimension: str) -> Namer:
    """A sector that no list names, such as 15100, goes by its group. Any other code stands for itself."""
    names = labels.names_of(dimension)
    groups = labels.names_of("sector_group") if dimension == "sector" else {}
    return lambda code: names.get(code) or (f"{groups[code[:3]]} ({code})" if code[:3] in groups else code)


def told_apart(codes: Iterable[str], name_of: Namer) -> dict[str, str]:
    """Names by code. Namesakes, such as two ministries of foreign affairs, show their codes too."""
    names = {code: name_of(code) for code in codes}
    uses = Counter(names.values())
    return {code: f"{name} ({code})" if uses[name] > 1 and name != code else name for code, name in names.items()}


def caveats(reply: Document) -> list[tuple[str, str]]:
    """As in the workbook, which alone lists every currency: some publishers give each value its own false one."""
    unconverted = reply["left_out"]["unconverted"]
    named = [each for each in unconverted if re.fullmatch("[A-Z]{3}", each["currency"])][:CURRENCIES_NAMED]
    amounts = [f"{each['amount']:,.0f}\N{NO-BREAK SPACE}{each['currency']}" for each in named]
    if others := reply["unconverted"] - sum(each["values"] for each in named):
        amounts.append(f"{others:,} in other or unknown currencies")
    return list(sheets.caveats(reply, "; ".join(amounts)))
