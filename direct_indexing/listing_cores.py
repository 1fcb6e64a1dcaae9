"""The dataset and publisher cores: the registry's metadata under CKAN's names, and what we know of each file."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from direct_indexing.documents.fields import declare, dotted_name
from direct_indexing.models import Dataset, Publisher
from direct_indexing.reading import values
from direct_indexing.standard.nodes import underscored
from solr.fields import Core, Document, Field, Kind, Name

_LISTS = ("resources.", "tags.", "users.", "extras.key", "extras.value")


def _fields(by_kind: dict[Kind, str], suffix: str = "") -> Iterator[Field]:
    for kind, names in by_kind.items():
        for dotted in names.split():
            searched = kind in (Kind.NAME, Kind.TEXT) or dotted in ("name", "publisher_iati_id", "organization.name")
            field = declare(dotted, kind, many=dotted.startswith(_LISTS), catch_all=searched, indexed=True)
            spellings = dict.fromkeys((dotted, field.name, dotted + suffix))
            yield replace(field, aliases=tuple(map(Name, spellings)))


_DATASET_FIELDS = {
    Kind.CODE: """
        name type state url author_email creator_user_id owner_org revision_id license_id license_url dataset_valid
        extras.activity_count extras.activity_period-from extras.activity_period-to extras.archive_file extras.country
        extras.data_updated extras.department extras.donors extras.donors_country extras.donors_type extras.filetype
        extras.iati_version extras.issue_date extras.issue_type extras.key extras.value extras.language
        extras.publisher extras.publisher_country extras.publisher_organization_type extras.publisher_source_type
        extras.record_updated extras.secondary_publisher extras.verified extras.validation_status
        organization.approval_status organization.id organization.image_url organization.name
        organization.revision_id organization.state organization.type resources.format resources.hash resources.id
        resources.mimetype resources.package_id resources.revision_id resources.state resources.url
        tags.id tags.name tags.state iati_cloud_status
    """,
    Kind.REFERENCE: "extras.publisher_iati_id",
    Kind.NAME: "title author license_title organization.title tags.display_name",
    Kind.TEXT: "notes resources.description extras.issue_message iati_cloud_error iati_cloud_removed_reason",
    Kind.INTEGER: """
        num_resources num_tags resources.position resources.size iati_cloud_activities iati_cloud_transactions
        iati_cloud_budgets iati_cloud_results iati_cloud_organisations iati_cloud_duplicates iati_cloud_problems
        iati_cloud_validation_critical iati_cloud_validation_error iati_cloud_validation_warning
        iati_cloud_validation_advisory
    """,
    Kind.DATE: """
        metadata_created metadata_modified organization.created resources.created resources.last_modified
        resources.metadata_modified iati_cloud_indexed_datetime iati_cloud_removed_date
    """,
    Kind.BOOLEAN: """
        isopen private organization.is_organization iati_cloud_indexed iati_cloud_should_be_indexed iati_cloud_custom
        iati_cloud_aida_sourced
    """,
}
_PUBLISHER_FIELDS = {
    Kind.CODE: """
        name type state license_id image_url image_display_url publisher_contact_email publisher_country
        publisher_first_publish_date publisher_frequency_select publisher_organization_type publisher_source_type
        publisher_ui_url publisher_url users.capacity users.name
    """,
    Kind.REFERENCE: "publisher_iati_id",
    Kind.NAME: """
        title publisher_agencies publisher_constraints publisher_contact publisher_data_quality publisher_description
        publisher_field_exclusions publisher_frequency publisher_implementation_schedule publisher_record_exclusions
        publisher_refs publisher_segmentation publisher_thresholds publisher_timeliness publisher_ui publisher_units
    """,
    Kind.INTEGER: "num_followers package_count",
    Kind.BOOLEAN: "is_organization",
}

DATASET_CORE = Core("dataset", _fields(_DATASET_FIELDS), description="One document for each file, with its status.")
PUBLISHER_CORE = Core("publisher", _fields(_PUBLISHER_FIELDS, "_str"), description="One document for each publisher.")

_READERS = {
    Kind.INTEGER: values.read_integer,
    Kind.DATE: values.read_moment,
    Kind.BOOLEAN: values.read_boolean,
    Kind.TEXT: values.read_text,
    Kind.NAME: values.read_text,
}


def _document(core: Core, flat: dict[str, Any]) -> Document:
    """Only the declared fields, and only values of the right kind: one odd value must not fail the batch."""
    document = {}
    for dotted, given in flat.items():
        field = core.fields.get(underscored(dotted))
        if field is None or (dotted != "id" and dotted_name(field) != dotted):
            continue
        read = _READERS.get(field.kind, values.read_code)
        items = given if isinstance(given, list) else [given]
        readings = (read(str(item)) for item in items if item is not None)
        if found := [value for value, _ in readings if value is not None]:
            document[field.name] = found if field.many else found[0]
    return document


def dataset_document(dataset: Dataset) -> Document:
    """A dataset's document: the registry's metadata, overruled by what its file and our ledger say."""
    publisher = dataset.publisher
    loaded: datetime | None = dataset.loaded
    fallbacks = {
        "title": dataset.name,
        "type": "dataset",
        "state": "active",
        "owner_org": publisher.uid,
        "metadata_created": dataset.created,
        "metadata_modified": loaded,
        "num_resources": 1,
        "resources.last_modified": loaded,
        "resources.format": "IATI-XML",
        "organization.id": publisher.uid,
        "organization.title": publisher.title,
        "extras.data_updated": dataset.generated,
        "extras.publisher_country": publisher.metadata.get("publisher_country"),
        "extras.publisher_organization_type": publisher.metadata.get("publisher_organization_type"),
        "extras.publisher_source_type": publisher.metadata.get("publisher_source_type"),
    }
    # The file decides its type and version, whatever the metadata says.
    from_file = {
        "extras.filetype": dataset.kind,
        "extras.iati_version": dataset.version,
        "extras.activity_count": dataset.activities,
        "resources.hash": dataset.file_hash,
        "resources.size": dataset.size,
    }
    is_removed = dataset.status == dataset.Status.REMOVED
    validity = "Valid" if loaded else None
    if dataset.status == dataset.Status.REFUSED:
        validity = "Invalid"
    ours = {
        "id": dataset.uid,
        "name": dataset.name,
        "organization.name": publisher.name,
        "extras.publisher": publisher.name,
        "extras.publisher_iati_id": publisher.iati_id,
        "resources.url": dataset.source_url,
        "dataset_valid": validity,
        "iati_cloud_status": dataset.status,
        "iati_cloud_error": dataset.error,
        "iati_cloud_indexed": loaded is not None and not is_removed,
        "iati_cloud_indexed_datetime": loaded,
        "iati_cloud_should_be_indexed": not is_removed,
        "iati_cloud_removed_reason": dataset.error if is_removed or not loaded else None,
        "iati_cloud_custom": dataset.origin == dataset.Origin.CUSTOM,
        "iati_cloud_aida_sourced": dataset.origin == dataset.Origin.PUSHED,
        **{f"iati_cloud_{name}": getattr(dataset, name) for name in dataset.COUNTS},
    }
    ours |= _validation_fields(current_validation(dataset))
    return _document(DATASET_CORE, fallbacks | dataset.metadata | (from_file if loaded else {}) | ours)


def current_validation(dataset: Dataset) -> dict[str, Any]:
    """Returns the `status` and `summary` of the validation of the dataset's latest file, as far as they are known."""
    if dataset.status == dataset.Status.REFUSED:
        # Such a file is not stored, and so not validated. What is not readable as IATI XML cannot be valid.
        return {"status": "Critical"}
    if dataset.validation and dataset.validation["file_hash"] == dataset.file_hash:
        return dataset.validation
    return {}


def _validation_fields(validation: dict[str, Any]) -> dict[str, Any]:
    """Until there is a result of our own, the registry's stands."""
    if not validation:
        return {}
    counts = {f"iati_cloud_validation_{name}": count for name, count in validation.get("summary", {}).items()}
    return {"extras.validation_status": validation["status"], **counts}


def as_record_fields(dataset: Document, wanted: Collection[str]) -> Document:
    """Returns values of a dataset's document as the `wanted` fields of its records, which hold one value each."""
    values = {f"dataset_{name}": value for name, value in dataset.items()}
    return {name: _first(value) for name, value in values.items() if name in wanted}


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) else value


def publisher_document(publisher: Publisher, datasets: int) -> Document:
    """The document of a publisher that has this many datasets."""
    fallbacks = {"title": publisher.name, "type": "organization", "state": "active", "is_organization": True}
    ours = {"id": publisher.uid, "name": publisher.name, "publisher_iati_id": publisher.iati_id}
    return _document(PUBLISHER_CORE, fallbacks | publisher.metadata | ours | {"package_count": datasets})
