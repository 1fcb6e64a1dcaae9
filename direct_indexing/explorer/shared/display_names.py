"""Codes and narratives as a page words them."""

from collections import Counter
from collections.abc import Callable, Iterable

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names
from iaticloud.text import countries

Namer = Callable[[str], str]

NOT_SPECIFIED = "Not specified"


def namer(dimension: str) -> Namer:
    """A function that names codes. An unlisted sector, as 15100, goes by its group; any other code by itself."""
    names = code_names.names_of(dimension)
    groups = code_names.names_of("sector_group") if dimension == "sector" else {}

    def name_of(code: str) -> str:
        if code in groups and code != UNSPECIFIED:
            return f"{groups[code]} (no finer sector given)"
        if code in names:
            return names[code]
        return f"{groups[code[:3]]} ({code})" if code[:3] in groups else code

    return name_of


def place_name(code: str) -> str:
    """A country's or region's name for a heading. The codelist's are formal: "Tanzania, the United Republic of"."""
    usual_names = countries.names_of(code)
    return usual_names[0] if usual_names else namer("country")(code)


def code_name(codelist: str, code: str | None) -> str:
    """The code's name on one of the Standard's closed lists, or else the code itself."""
    return CLOSED_LISTS[codelist].get(code or "", code or "")


def told_apart(codes: Iterable[str], name_of: Namer) -> dict[str, str]:
    """Names by code. Namesakes, such as two ministries of foreign affairs, show their codes too."""
    names = {code: name_of(code) for code in codes}
    uses = Counter(names.values())
    return {code: f"{name} ({code})" if uses[name] > 1 and name != code else name for code, name in names.items()}
