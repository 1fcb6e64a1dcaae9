"""Catches a filter in an address that the explorer would pass over, and so show a larger total than was asked for."""

from collections.abc import Iterable
from dataclasses import fields
from difflib import get_close_matches

from direct_indexing.explorer.shared.state import RANGE_ENDS, State
from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.parsing import OPTIONS
from iaticloud.errors import Refused

_READ = [*(each.name for each in fields(State)), *RANGE_ENDS]
_CALLED_HERE = {"reporting_org": "publisher", "sector_group": "sector", "type": "measure", "sort": "order"}
_LEAST_SIMILARITY = 0.8


def refuse_mistaken_filters(names: Iterable[str]) -> None:
    """Refuse a near miss of the explorer's parameters, or one that only the API has. Others, as utm_source, pass."""
    for name in names:
        if name in _READ:
            continue
        if name in _CALLED_HERE:
            raise Refused(f"The explorer has no parameter {name}. Did you mean {_CALLED_HERE[name]}?")
        if name in (*DIMENSIONS, *OPTIONS):
            raise Refused(f"The explorer has no parameter {name}, though /api/v2/totals has.")
        if nearest := get_close_matches(name[:100].lower(), _READ, 1, _LEAST_SIMILARITY):
            raise Refused(f"The explorer has no parameter {name[:100]}. Did you mean {nearest[0]}?")
