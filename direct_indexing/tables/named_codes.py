"""Which codelist names each coded column. The index names only the codes that people search by; a table names all."""

from typing import NamedTuple

from direct_indexing.standard.nodes import underscored
from direct_indexing.standard.structure import VERSIONS
from direct_indexing.validation.code_table import CODED

# These codes are as plain as their names.
_SELF_EXPLAINING = ("Currency", "FileFormat")


class NamedCode(NamedTuple):
    """The names of a column's codes. If its list depends on a vocabulary, `vocabulary` is the column that has that."""

    vocabulary: str
    lists: dict[str, str]  # by vocabulary, or under "" if there is none


def _named_codes() -> dict[str, NamedCode]:
    every = (coded for of_kind in CODED.values() for of_category in of_kind.values() for coded in of_category)
    found: dict[str, NamedCode] = {}
    for coded in every:
        # Records are upgraded to the latest version as they are read.
        if max(VERSIONS) not in coded.versions or coded.codelist in _SELF_EXPLAINING:
            continue
        column = underscored(coded.path.replace("@", "").replace("/", "."))
        vocabulary = column.removesuffix("code") + "vocabulary" if coded.vocabulary else ""
        found.setdefault(column, NamedCode(vocabulary, {})).lists[coded.vocabulary] = coded.codelist
    return found


NAMED_CODES = _named_codes()
