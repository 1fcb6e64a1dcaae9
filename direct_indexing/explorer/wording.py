"""Codes as a page words them."""

from collections import Counter
from collections.abc import Callable, Iterable

from direct_indexing.totals import labels

Namer = Callable[[str], str]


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
