from direct_indexing.documents import defaults
from direct_indexing.documents.core import RecordCore, json_fields, position_lists, size_list, start_lists
from direct_indexing.documents.fields import ACTIVITY_FIELDS, ACTIVITY_ID, ORGANISATION_FIELDS, row_fields
from direct_indexing.documents.listings import DATASET_CORE, PUBLISHER_CORE
from direct_indexing.documents.money_fields import FLOW_CORE, computed_money, stored_money
from solr.fields import Core, Parent

_OF_ACTIVITY = Parent("activity", ACTIVITY_ID.name)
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

CORES: list[Core] = [
    RecordCore(
        "activity",
        [*ACTIVITY_FIELDS, *stored_money("activity")],
        [*json_fields(), *computed_money("activity"), *_PARTICIPANTS, *_INDICATORS],
        description="One document for each IATI activity, with everything that it holds.",
        default_fields=defaults.ACTIVITY,
    ),
    RecordCore(
        "transaction",
        [*row_fields("transaction"), *stored_money("transaction")],
        [*_PARTICIPANTS, *computed_money("transaction")],
        description="One row for each transaction, with its activity's context.",
        default_fields=defaults.TRANSACTION,
        parent=_OF_ACTIVITY,
    ),
    RecordCore(
        "budget",
        [*row_fields("budget"), *stored_money("budget")],
        [*_PARTICIPANTS, *computed_money("budget")],
        description="One row for each budget, with its activity's context.",
        default_fields=defaults.BUDGET,
        parent=_OF_ACTIVITY,
    ),
    RecordCore(
        "result",
        row_fields("result"),
        [*_PARTICIPANTS, *_INDICATORS],
        description="One row for each result, with its activity's context.",
        parent=_OF_ACTIVITY,
    ),
    RecordCore(
        "organisation",
        [*ORGANISATION_FIELDS, *stored_money("organisation")],
        [
            *computed_money("organisation"),
            size_list("total-expenditure.expense-line"),
            *position_lists("total-expenditure.expense-line.ref"),
        ],
        description="One document for each organisation in an organisation file.",
    ),
    DATASET_CORE,
    PUBLISHER_CORE,
    FLOW_CORE,
]
