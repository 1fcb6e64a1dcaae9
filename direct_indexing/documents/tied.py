"""Which of an activity's values belong together, and the terms that say so."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

from direct_indexing.reading.records import GROUPS, Record, group
from direct_indexing.standard.identifiers import plain_identifier
from direct_indexing.standard.nodes import underscored
from solr.fields import Document, Field, Kind
from solr.ties import TIED_VALUES, Tie

TIED_FIELD = Field(TIED_VALUES, Kind.TERM, many=True, stored=False, internal=True)


def _ties(parts_by_element: dict[str, str]) -> list[Tie]:
    return [Tie(underscored(name), tuple(underscored(parts).split())) for name, parts in parts_by_element.items()]


# Parts with few distinct values come first, so that Solr can skip most terms.
_OF_ACTIVITY = _ties(
    {
        "participating-org": "role type crs-channel-code ref",
        "sector": "vocabulary code",
        "recipient-region": "vocabulary code",
        "tag": "vocabulary code",
        "policy-marker": "vocabulary code significance",
        "humanitarian-scope": "type vocabulary code",
        "default-aid-type": "vocabulary code",
        "related-activity": "type ref",
    }
)
_OF_TRANSACTION = _ties({"transaction.sector": "vocabulary code", "transaction.aid-type": "vocabulary code"})
TIES = {"activity": [*_OF_ACTIVITY, *_OF_TRANSACTION], "transaction": _OF_TRANSACTION}
_FIELDS = {tie.element: [f"{tie.element}_{part}" for part in tie.parts] for tie in TIES["activity"]}


def of_activity(activity: Record) -> Document:
    """The tied values for an activity's document, with those of its transactions."""
    return _as_field(_terms([activity], _OF_ACTIVITY) | _terms(group(activity, "transaction"), _OF_TRANSACTION))


def of_row(core: str, row: Record) -> Document:
    """The tied values for a row's document: those of its own elements."""
    return _as_field(_terms([row], TIES.get(core, ())))


def _terms(records: Sequence[Record], ties: Sequence[Tie]) -> set[str]:
    terms: set[str] = set()
    with_groups = [record[GROUPS] for record in records if GROUPS in record]
    for tie in ties:
        fields = _FIELDS[tie.element]
        elements = (element for groups in with_groups for element in groups.get(tie.element, ()))
        if distinct := {tuple(map(element.get, fields, repeat(""))) for element in elements}:
            terms.update(map(_term, repeat(tie), distinct))
    return terms


# Most elements, such as a sector, recur in thousands of transactions.
@lru_cache(maxsize=10_000)
def _term(tie: Tie, values: tuple[str, ...]) -> str:
    return plain_identifier(tie.term(values))


def _as_field(terms: set[str]) -> Document:
    return {TIED_VALUES: sorted(terms)} if terms else {}
