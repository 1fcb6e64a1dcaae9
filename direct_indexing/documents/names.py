"""IATI.cloud's second name for each field: the dotted name with underscores, and these irregular ones."""

from collections.abc import Iterator

from direct_indexing.money.amounts import HOLDERS
from direct_indexing.standard.nodes import underscored

_EVERY_CORE = {
    "lang": "default_lang",
    "last-updated-datetime": "last_updated_datetime_f",
    "reporting-org.type": "reporting_org_type_code",
    "activity-date.iso-date": "activity_date_iso_date_f",
    "activity-date.start-planned": "activity_date_start_planned_f",
    "activity-date.start-actual": "activity_date_start_actual_f",
    "activity-date.end-planned": "activity_date_end_planned_f",
    "activity-date.end-actual": "activity_date_end_actual_f",
    "activity-date.common.start": "activity_date_start_common activity_date_start_common_f",
    "activity-date.common.end": "activity_date_end_common activity_date_end_common_f",
    "location.location-reach.code": "location_reach_code",
    "location.location-id.code": "location_id_code",
    "location.location-id.vocabulary": "location_id_vocabulary",
    "location.location-class.code": "location_class_code",
    "location.point.srsName": "location_point_srsname",
    "country-budget-items.budget-item.description.narrative": (
        "country_budget_items_budget_description_narrative country_budget_items_budget_description_narrative_text"
    ),
    "country-budget-items.budget-item.description.narrative.lang": (
        "country_budget_items_budget_description_narrative_lang"
    ),
    "default-aid-type.code": "default_aid_type default_aid_type_category_code",
    "default-aid-type.name": "default_aid_type_category_name",
    "budget.value.value-date": "budget_value_date",
    "planned-disbursement.value.value-date": "planned_disbursement_value_date",
    "planned-disbursement.receiver-org.receiver-activity-id": "planned_disbursement_receiver_org_provider_activity_id",
    "transaction.transaction-type.code": "transaction_type",
    "transaction.transaction-date.iso-date": "transaction_date_iso_date",
    "transaction.value.value-date": "transaction_value_date",
    "transaction.disbursement-channel.code": "transaction_disburstment_channel_code",
    "transaction.description.narrative.lang": "transaction_description_lang",
    "transaction.receiver-org.type": "transaction_receiver_org_type_code",
    "result.indicator.reference.indicator-uri": "result_indicator_reference_vocabulary_uri",
    "result.indicator.baseline.document-link.title.narrative": "result_indicator_baseline_document_link_title",
    "result.indicator.baseline.document-link.description.narrative": (
        "result_indicator_baseline_document_link_description result_indicator_baseline_document_link_description_text"
    ),
    "result.indicator.baseline.document-link.description.narrative.lang": (
        "result_indicator_baseline_document_link_description_lang"
    ),
    **{
        f"result.indicator.period.{measure}.dimension.{part}": f"result_indicator_period_{measure}_dimmension_{part}"
        for measure in ("target", "actual")
        for part in ("name", "value")
    },
    "fss.forecast": "fss_forecast_value",
    "dataset.id": "dataset_iati_id",
    "dataset.metadata_created": "dataset_date_created",
    "dataset.metadata_modified": "dataset_date_updated",
    "dataset.extras.iati_version": "dataset_iati_version iati_version",
    "dataset.extras.publisher": "dataset_publisher_id",
    "dataset.extras.publisher_iati_id": "dataset_publisher_iati_id",
}

_PREFIXED_IN_ROWS = """
    description.type description.narrative recipient-country.code recipient-country.name recipient-region.code
    recipient-region.name sector.vocabulary sector.code sector.percentage
""".split()
_EVERY_ROW = {
    "humanitarian": "default_humanitarian",
    "title.narrative.lang": "title_lang",
    **{dotted: f"activity_{underscored(dotted)}" for dotted in _PREFIXED_IN_ROWS},
}

_BY_CORE: dict[str, list[dict[str, str]]] = {
    "transaction": [
        _EVERY_ROW,
        {
            "transaction.transaction-date.iso-date": "transaction_date_iso_date_f",
            "sector.percentage": "transaction_sector_percentage",
            "dataset.resources.url": "transaction_imf_link",
        },
    ],
    "budget": [
        _EVERY_ROW,
        {
            "budget.period-start.iso-date": "budget_period_start_iso_date_f",
            "budget.period-end.iso-date": "budget_period_end_iso_date_f",
            "budget.value.value-date": "budget_value_date_f",
            "dataset.resources.url": "budget_imf_link",
        },
    ],
    "result": [
        _EVERY_ROW,
        {
            "result.type": "result_type_code",
            "result.title.narrative": "result_title",
            "result.description.narrative": "result_description",
            "result.document-link.url": "result_document_link",
            "result.reference.code": "result_reference",
            "result.indicator.measure": "result_indicator",
            "result.indicator.reference.code": "result_indicator_reference",
        },
    ],
    "organisation": [
        {
            "name.narrative": "organisation_name",
            "name.narrative.lang": "organisation_name_lang",
            "reporting-org.type": "organisation_type",
            "default-currency": "organisation_default_currency_code",
            "lang": "organisation_default_lang_code",
            "document-link.document-date.iso-date": "organisation_document_link_document_date",
        },
        {
            f"{holder.dotted}.{dotted}": f"organisation_{holder.name}_{name}"
            for holder in HOLDERS["organisation"]
            for dotted, name in (
                ("period-start.iso-date", "period_start"),
                ("period-end.iso-date", "period_end"),
                ("value.value-date", "value_date"),
            )
        },
    ],
}


def underscore_names(core: str, dotted: str) -> Iterator[str]:
    """Each name with underscores that a dotted field has in a core."""
    plain = underscored(dotted)
    yield plain
    if dotted.endswith(".narrative"):
        yield f"{plain}_text"
    if ".conversion-" in dotted:
        yield plain.replace("_value_", "_")
    if "outgoing-commitment" in dotted:
        yield plain.replace("outgoing_", "")
    if core == "organisation" and not dotted.startswith(("organisation", "dataset")):
        yield f"organisation_{plain}"
    for table in (_EVERY_CORE, *_BY_CORE.get(core, ())):
        yield from table.get(dotted, "").split()
