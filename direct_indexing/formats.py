"""The export formats that only IATI has: records as published, and the CSVs of IATI.cloud's stylesheets."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import Any

from direct_indexing.ledger.content import published_xml
from iaticloud import registry
from iaticloud.api.interface import Format, Results, csv_with_options
from iaticloud.exports.cells import gathered
from iaticloud.exports.csv import CSV

VERSION = "dataset_extras_iati_version"
LATEST_VERSION = "2.03"
_ROOTS = {"activity": "iati-activities", "organisation": "iati-organisations"}


def _published(results: Results) -> Iterator[bytes]:
    """A file states one version, so a record of another follows a comment that gives its own."""
    pages = results.pages()
    first = next(pages)
    if results.is_whole and len(first) == results.size:
        versions = [document.get(VERSION, "") for document in first]
    else:
        versions = results.reply["facet_counts"]["facet_fields"][VERSION][::2]
    version = max(map(_plain_version, versions), default=LATEST_VERSION)
    root = _ROOTS[results.plan.core.name]
    stated = f' version="{version}"' if version else ""
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<{root}{stated} generated-datetime="{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}">\n'.encode()
    for page in chain([first], pages):
        own_versions = {document["id"]: _plain_version(document.get(VERSION)) for document in page}
        for key, xml in published_xml(own_versions):
            if own_versions[key] != version:
                yield f"<!-- published as version {own_versions[key] or 'unstated'} -->\n".encode()
            yield xml + b"\n"
    yield f"</{root}>\n".encode()


def _plain_version(stated: str | None) -> str:
    return stated if stated and re.fullmatch(r"\d\.\d\d?", stated) else ""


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


def _stylesheet(element: str, is_dotted: bool) -> Format:
    names = registry.cores()["activity"].names
    columns = {}
    for heading, is_in_all in _outline():
        name = _FILLED_FROM.get(heading, heading)
        dotted = names[name][0].names[0].text if name in names else name
        if is_in_all or not element:
            columns[_dotted_heading(heading, dotted) if is_dotted else heading] = dotted if is_dotted else name
    short = element.removeprefix("recipient-")
    path = f"activity-{short}" if element else ""
    split = [
        position
        for position, heading in enumerate(columns)
        if element and re.match(element.replace("-", ".") + "[._]", heading)
    ]
    return Format(
        name="",
        extension="csv",
        content_type=CSV,
        description=f"One row for each {short} of each activity." if element else "One row for each activity.",
        write=partial(_table, split),
        cores=("activity",),
        stylesheets=(f"{'v3-' * is_dotted}{path or 'activity'}-csv.xsl",),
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


FORMATS = [
    Format(
        name="iati",
        extension="xml",
        content_type="application/xml",
        description="The matching records as they were published, in one IATI file.",
        write=lambda results: gathered(_published(results)),
        cores=tuple(_ROOTS),
        stylesheets=("activity-xml.xsl",),
        parameters=(
            ("fl", VERSION),
            ("facet", "true"),
            ("facet.field", VERSION),
            *((f"f.{VERSION}.facet.{name}", value) for name, value in (("mincount", "1"), ("limit", "100"))),
            ("json.nl", "flat"),
            ("group", "false"),
        ),
    ),
    *(
        _stylesheet(element, is_dotted)
        for element in ("", "recipient-country", "sector")
        for is_dotted in (False, True)
    ),
]
