"""Declares the IATI cores: which fields each stores, and which it computes when they are read."""

from django.conf import settings

from direct_indexing.completing.computed import conversion_fields, json_fields, position_list, size_list, start_list
from direct_indexing.completing.cores import FlowCore, RecordCore, RowCore
from direct_indexing.documents import defaults
from direct_indexing.documents.fields import (
    ACTIVITY_FIELDS,
    CURRENT_DATASET_FIELDS,
    ORGANISATION_FIELDS,
    borrowed,
    row_fields,
)
from direct_indexing.documents.money_fields import flow_fields, stored_money
from direct_indexing.documents.tied import TIED_FIELD, TIES
from direct_indexing.listing_cores import DATASET_CORE, PUBLISHER_CORE
from solr.fields import Core

_CURRENCIES = settings.IATI_CURRENCIES
_PARTICIPANT_PARTS = ("ref", "type", "role", "activity-id", "crs-channel-code", "narrative.lang")
_PARTICIPANTS = [
    *(position_list(f"participating-org.{part}") for part in _PARTICIPANT_PARTS),
    position_list("participating-org.narrative", paired_with="participating_org_role"),
]
_INDICATOR_PARTS = ("baseline", "period", "period.target", "period.actual")
_INDICATORS = [start_list(f"result.indicator.{part}") for part in _INDICATOR_PARTS]
_EXPENSE_LINES = [size_list("total-expenditure.expense-line"), position_list("total-expenditure.expense-line.ref")]

_ACTIVITIES = RecordCore(
    "activity",
    [*ACTIVITY_FIELDS, *CURRENT_DATASET_FIELDS, *stored_money("activity", _CURRENCIES), TIED_FIELD],
    [*json_fields(), *conversion_fields("activity", _CURRENCIES), *_PARTICIPANTS, *_INDICATORS],
    description="One document for each IATI activity, with everything that it holds.",
    default_fields=defaults.ACTIVITY,
    ties=TIES["activity"],
)
_COMPUTED_CONTEXT = [*map(borrowed, (*CURRENT_DATASET_FIELDS, *(each.field for each in _PARTICIPANTS)))]

CORES: list[Core] = [
    _ACTIVITIES,
    *(
        RowCore(
            name,
            _ACTIVITIES,
            [*row_fields(name), *_COMPUTED_CONTEXT, *stored_money(name, _CURRENCIES), TIED_FIELD],
            computed,
            description=f"One row for each {name}, with its activity's context.",
            default_fields=default_fields,
            ties=TIES.get(name, ()),
        )
        for name, computed, default_fields in (
            ("transaction", conversion_fields("transaction", _CURRENCIES), defaults.TRANSACTION),
            ("budget", conversion_fields("budget", _CURRENCIES), defaults.BUDGET),
            ("result", _INDICATORS, ["*"]),
        )
    ),
    RecordCore(
        "organisation",
        [*ORGANISATION_FIELDS, *CURRENT_DATASET_FIELDS, *stored_money("organisation", _CURRENCIES)],
        [*conversion_fields("organisation", _CURRENCIES), *_EXPENSE_LINES],
        description="One document for each organisation in an organisation file.",
    ),
    DATASET_CORE,
    PUBLISHER_CORE,
    FlowCore(_ACTIVITIES, flow_fields(_CURRENCIES)),
]
