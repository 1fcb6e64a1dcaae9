"""Declares the IATI cores: which fields each stores, and which it computes when they are read."""

from collections.abc import Iterable

from django.conf import settings

from direct_indexing.completing import computed
from direct_indexing.completing.cores import FlowCore, RecordCore, RowCore
from direct_indexing.documents import defaults, fields
from direct_indexing.documents.money_fields import flow_fields, stored_money
from direct_indexing.documents.tied import TIED_FIELD, TIES
from direct_indexing.listing_cores import DATASET_CORE, PUBLISHER_CORE
from solr.fields import Core

_CURRENCIES = settings.IATI_CURRENCIES
_PARTICIPANT_PARTS = ("ref", "type", "role", "activity-id", "crs-channel-code", "narrative.lang")
_PARTICIPANTS = [
    *(computed.position_list(f"participating-org.{part}") for part in _PARTICIPANT_PARTS),
    computed.position_list("participating-org.narrative", paired_with="participating_org_role"),
]
_INDICATOR_PARTS = ("baseline", "period", "period.target", "period.actual")
_INDICATORS = [computed.start_list(f"result.indicator.{part}") for part in _INDICATOR_PARTS]
_EXPENSE_LINES = [
    computed.size_list("total-expenditure.expense-line"),
    computed.position_list("total-expenditure.expense-line.ref"),
]

_ACTIVITIES = RecordCore(
    "activity",
    [*fields.ACTIVITY_FIELDS, *fields.CURRENT_DATASET_FIELDS, *stored_money("activity", _CURRENCIES), TIED_FIELD],
    [*computed.json_fields(), *computed.conversion_fields("activity", _CURRENCIES), *_PARTICIPANTS, *_INDICATORS],
    description="One document for each IATI activity, with everything that it holds.",
    default_fields=defaults.ACTIVITY,
    ties=TIES["activity"],
)
_COMPUTED_CONTEXT = [*map(fields.borrowed, (*fields.CURRENT_DATASET_FIELDS, *(each.field for each in _PARTICIPANTS)))]


def _row_core(name: str, on_reading: Iterable[computed.Computed], default_fields: Iterable[str]) -> RowCore:
    return RowCore(
        name,
        _ACTIVITIES,
        [*fields.row_fields(name), *_COMPUTED_CONTEXT, *stored_money(name, _CURRENCIES), TIED_FIELD],
        on_reading,
        description=f"One row for each {name}, with its activity's context.",
        default_fields=default_fields,
        ties=TIES.get(name, ()),
    )


CORES: list[Core] = [
    _ACTIVITIES,
    _row_core("transaction", computed.conversion_fields("transaction", _CURRENCIES), defaults.TRANSACTION),
    _row_core("budget", computed.conversion_fields("budget", _CURRENCIES), defaults.BUDGET),
    _row_core("result", _INDICATORS, ["*"]),
    RecordCore(
        "organisation",
        [*fields.ORGANISATION_FIELDS, *fields.CURRENT_DATASET_FIELDS, *stored_money("organisation", _CURRENCIES)],
        [*computed.conversion_fields("organisation", _CURRENCIES), *_EXPENSE_LINES],
        description="One document for each organisation in an organisation file.",
    ),
    DATASET_CORE,
    PUBLISHER_CORE,
    FlowCore(
        "flow",
        _ACTIVITIES,
        flow_fields(_CURRENCIES),
        description="Every transaction and effective budget, split by place, sector and quarter. The rows add up.",
        hides_duplicates=True,
        hidden_flags=("secondary", "excluded"),
        needs_update_log=False,
    ),
]
