from direct_indexing.documents import defaults
from direct_indexing.documents.core import RecordCore, RowCore, json_fields, position_lists, size_list, start_lists
from direct_indexing.documents.fields import (
    ACTIVITY_FIELDS,
    CURRENT_DATASET_FIELDS,
    ORGANISATION_FIELDS,
    borrowed,
    row_fields,
)
from direct_indexing.documents.listings import DATASET_CORE, PUBLISHER_CORE
from direct_indexing.documents.money_fields import FlowCore, computed_money, stored_money
from direct_indexing.documents.tied import TIED_FIELD, TIES
from solr.fields import Core

_PARTICIPANTS = [
    *position_lists(
        *(f"participating-org.{name}" for name in ("ref", "type", "role", "activity-id", "crs-channel-code")),
        "participating-org.narrative.lang",
    ),
    *position_lists("participating-org.narrative", paired_with="participating_org_role"),
]
_INDICATORS = [
    *start_lists(*(f"result.indicator.{name}" for name in ("baseline", "period", "period.target", "period.actual")))
]
_EXPENSE_LINES = [size_list("total-expenditure.expense-line"), *position_lists("total-expenditure.expense-line.ref")]

_ACTIVITIES = RecordCore(
    "activity",
    [*ACTIVITY_FIELDS, *CURRENT_DATASET_FIELDS, *stored_money("activity"), TIED_FIELD],
    [*json_fields(), *computed_money("activity"), *_PARTICIPANTS, *_INDICATORS],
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
            [*row_fields(name), *_COMPUTED_CONTEXT, *stored_money(name), TIED_FIELD],
            computed,
            description=f"One row for each {name}, with its activity's context.",
            default_fields=default_fields,
            ties=TIES.get(name, ()),
        )
        for name, computed, default_fields in (
            ("transaction", computed_money("transaction"), defaults.TRANSACTION),
            ("budget", computed_money("budget"), defaults.BUDGET),
            ("result", _INDICATORS, ["*"]),
        )
    ),
    RecordCore(
        "organisation",
        [*ORGANISATION_FIELDS, *CURRENT_DATASET_FIELDS, *stored_money("organisation")],
        [*computed_money("organisation"), *_EXPENSE_LINES],
        description="One document for each organisation in an organisation file.",
    ),
    DATASET_CORE,
    PUBLISHER_CORE,
    FlowCore(_ACTIVITIES),
]
