"""Which records would get other documents after a change of the codelists."""

from functools import cache

from direct_indexing.documents.derived import codes_in
from direct_indexing.money.places import places_meant
from direct_indexing.money.sectors import sector_meant
from direct_indexing.reading.records import Record
from direct_indexing.standard.codes import Codelists

# The split of money reads these lists' codes however they are written, so a new code can give meaning to other text.
_SPLIT_BY = {"Country": places_meant, "Region": places_meant, "Sector": sector_meant, "SectorCategory": sector_meant}


class CodeChange:
    """The difference between two states of the codelists."""

    def __init__(self, before: Codelists, after: Codelists) -> None:
        self._before, self._after = before, after
        self._alters = cache(self._alters_code)

    def alters(self, record: Record, kind: str) -> bool:
        """Whether one of the record's codes has another name now, or sends its money elsewhere."""
        return any(self._alters(codelist, code) for codelist, code in codes_in(record, kind))

    def _alters_code(self, codelist: str, code: str) -> bool:
        if self._before.get(codelist, {}).get(code) != self._after.get(codelist, {}).get(code):
            return True
        meant = _SPLIT_BY.get(codelist)
        return meant is not None and meant(code, self._before) != meant(code, self._after)
