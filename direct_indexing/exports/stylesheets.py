"""The CSV tables of activities that IATI.cloud makes with stylesheets, column for column."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from direct_indexing.documents.fields import dotted_name
from iaticloud import registry
from iaticloud.api.interface import Format, Results, csv_with_options
from iaticloud.exports.csv import CSV


def _documents(prefix: str, narrative: str = "_narrative") -> str:
    parts = f"format url title{narrative} description{narrative} category_code language_code document_date_iso_date"
    return f"{prefix}_document_link_{{{parts}}}"


def _measure(name: str) -> str:
    prefix = f"result_indicator_period_{name}"
    return f"{prefix}_{{value location_ref dimension_name dimension_value comment_narrative}} {_documents(prefix)}"


# The columns in order. `a_{b c}` is a_b and a_c. A + marks a column that the tables by country and sector lack, and
# a ~ a narrative that is followed by such a column for its language.
_OUTLINE = f"""
    last_updated_datetime+ default_{{lang currency}} humanitarian hierarchy linked_data_uri+ budget_not_provided+
    iati_identifier reporting_org_{{ref type_code secondary_reporter narrative}} title~ description~ description_type+
    participating_org_{{ref type role}} participating_org~ participating_org_activity_id+
    other_identifier_{{ref owner_org_ref owner_org~}} activity_status_code
    activity_date_{{iso_date type}} activity_date~+
    contact_info_{{organisation~ department~ person_name~ job_title~ telephone email website mailing_address~}}
    activity_scope_code recipient_country_{{code percentage}} recipient_country~+
    recipient_region_{{code vocabulary+ vocabulary_uri+ percentage}} recipient_region~+
    location_{{ref id_code id_vocabulary reach_code name~ description~ activity_description~}}
    location_administrative_{{code vocabulary level}}
    location_{{point_pos exactness_code class_code feature_designation_code}}
    sector_{{vocabulary vocabulary_uri+ code percentage}} sector~+ tag_{{code vocabulary vocabulary_uri+}} tag~
    country_budget_items_{{vocabulary budget_item_code budget_item_percentage budget_description_narrative}}
    humanitarian_scope_{{type vocabulary code}} humanitarian_scope~
    policy_marker_{{vocabulary vocabulary_uri+ code significance}} collaboration_type_code
    default_{{flow_type_code finance_type_code aid_type_code aid_type_vocabulary tied_status_code}}
    budget_{{type status period_start_iso_date period_end_iso_date value_currency value_date value}}
    usd_budget_{{currency+ conversion_rate+ value+}}
    planned_disbursement_{{type period_start_iso_date period_end_iso_date value_currency value_date value}}
    usd_planned_disbursement_{{currency+ conversion_rate+ value+}}
    planned_disbursement_provider_org_{{provider_activity_id type ref}} planned_disbursement_provider_org~
    planned_disbursement_receiver_org_{{receiver_activity_id+ type+ ref+}} planned_disbursement_receiver_org~+
    capital_spend_percentage transaction_{{ref humanitarian type_code date_iso_date value_currency value_date value}}
    usd_transaction_{{currency+ conversion_rate+ value+}} transaction_description~+
    transaction_provider_org_{{provider_activity_id type ref narrative}}
    transaction_receiver_org_{{receiver_activity_id type ref narrative}}
    transaction_{{disburstment_channel_code sector_vocabulary sector_code recipient_country_code recipient_region_code
        recipient_region_vocabulary flow_type_code finance_type_code aid_type_code aid_type_vocabulary
        tied_status_code}}
    document_link_{{format url title~ category_code document_date_iso_date}} related_activity_{{ref type}}
    legacy_data_{{name value iati_equivalent}} conditions_{{attached condition_type condition_narrative}}
    result_{{type aggregation_status title~ description_narrative}} {_documents("result")}
    result_reference_{{vocabulary code vocabulary_uri}}
    result_indicator_{{measure ascending aggregation_status title~ description~}} {_documents("result_indicator")}
    result_indicator_reference_{{code vocabulary vocabulary_uri}}
    result_indicator_baseline_{{year iso_date value location_ref dimension_name dimension_value}}
    {_documents("result_indicator_baseline", "")} result_indicator_baseline_comment_narrative
    result_indicator_period_period_{{start_iso_date end_iso_date}} {_measure("target")} {_measure("actual")}
    crs_add_other_flags_{{code significance}} crs_add_loan_terms_{{rate_1 rate_2 repayment_type_code repayment_plan_code
        commitment_date_iso_date repayment_first_date_iso_date repayment_final_date_iso_date}}
    crs_add_loan_status_{{year currency value_date interest_received principal_outstanding}} crs_add_channel_code
    fss_{{extraction_date priority phaseout_year}} fss_forecast_{{year value_date currency value}}
"""
# Headings that are no field's name, and the fields that fill them.
_FILLED_FROM = {
    "transaction_type_code": "transaction.transaction-type.code",
    "transaction_disburstment_channel_code": "transaction.disbursement-channel.code",
    **{
        f"usd_{element.replace('-', '_')}_{part}": f"{element}.value{dotted}"
        for element in ("budget", "planned-disbursement", "transaction")
        for part, dotted in (("currency", ".currency"), ("conversion_rate", "-usd.conversion-rate"), ("value", "-usd"))
    },
}


def _outline() -> Iterator[tuple[str, bool]]:
    """Each heading, and whether the shorter tables have it."""
    for prefix, parts in re.findall(r"([^\s{]+)(?:\{([^}]*)\})?", _OUTLINE):
        for entry in [prefix + part for part in parts.split() or [""]]:
            name = entry.rstrip("+").replace("~", "_narrative")
            yield name, not entry.endswith("+")
            if "~" in entry:
                yield f"{name}_lang", False


def _dotted_heading(heading: str, dotted: str) -> str:
    """The stylesheets whose names start with v3 use dotted names, and misspell a few."""
    if re.match(r"recipient_(country|region)_(narrative|vocabulary)", heading):
        return dotted.replace("-", ".", 1)
    if heading.startswith("usd_"):
        return dotted.replace(".value.currency", ".value-usd.currency")
    return dotted.replace("indicator-uri", "vocabulary-uri").replace("forecast.value-date", "forecast.date")


def _columns(is_short: bool, is_dotted: bool) -> dict[str, str]:
    """Each heading, in order, with the field that fills it."""
    names = registry.cores()["activity"].names
    columns = {}
    for heading, is_in_all in _outline():
        if is_short and not is_in_all:
            continue
        name = _FILLED_FROM.get(heading, heading)
        if is_dotted:
            name = dotted_name(names[name][0]) if name in names else name
            heading = _dotted_heading(heading, name)
        columns[heading] = name
    return columns


def stylesheet_format(element: str, is_dotted: bool) -> Format:
    """The table with a row for each such element of an activity or, with no element, for each activity."""
    columns = _columns(is_short=bool(element), is_dotted=is_dotted)
    path, description, split = "", "One row for each activity.", []
    if element:
        thing = element.removeprefix("recipient-")
        path, description = f"activity-{thing}", f"One row for each {thing} of each activity."
        is_of_element = re.compile(element.replace("-", ".") + "[._]").match
        split = [position for position, heading in enumerate(columns) if is_of_element(heading)]
    version = "v3-" if is_dotted else ""
    return Format(
        name="",
        extension="csv",
        content_type=CSV,
        description=description,
        write=partial(_table, split),
        cores=("activity",),
        stylesheets=(f"{version}{path or 'activity'}-csv.xsl",),
        parameters=(("fl", ",".join(f"{heading}:{name}" for heading, name in columns.items())),),
        path=path,
    )


def _table(split: list[int], results: Results) -> Iterator[bytes]:
    headings = results.plan.view.headings
    rows = results.rows(headings)
    return csv_with_options(results.plan.parameters, headings, _split(rows, split) if split else rows)


def _split(rows: Iterator[list[Any]], positions: list[int]) -> Iterator[list[Any]]:
    """One row for each item of the paired lists at these positions, and one for an activity that has none."""
    for row in rows:
        lists = {position: row[position] or [] for position in positions}
        for item in range(max(1, *map(len, lists.values()))):
            part = row.copy()
            for position, values in lists.items():
                part[position] = values[item] if item < len(values) else None
            yield part
