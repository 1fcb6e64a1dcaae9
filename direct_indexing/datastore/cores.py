"""The activity, transaction and budget cores as the Datastore's clients know them. Solr holds nothing more for them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import orjson

from direct_indexing.completing.cores import RecordCore, RowCore
from direct_indexing.datastore.nested_json import nested_json
from direct_indexing.documents import fields
from direct_indexing.ledger.content import published_xml
from direct_indexing.models import Dataset
from direct_indexing.reading.values import read_moment
from direct_indexing.standard.tree import ACTIVITY
from iaticloud import registry
from iaticloud.storage.database import chunks
from solr.fields import CATCH_ALL, Core, Document, Field, Kind, Name

ROW_COLLECTIONS = ("transaction", "budget")
VERSION = "dataset_version"

# Our name in Solr, and the Datastore's. The status had a text attribute in version 1 only.
_STANDARD_NAMES = {
    value.field: value.field.removesuffix("lang") + "xml_lang" if value.name == "lang" else value.field
    for element, _ in ACTIVITY.walk()
    for value in element.values
    if value.dotted != "activity-status.text"
}
_FROM_DATASET = [
    Field("indexed_datetime", Kind.DATE, computed_from=("dataset_id",)),
    Field("dataset_generated_datetime", Kind.DATE, computed_from=("dataset_id",)),
    Field("iati_activities_document_hash", Kind.CODE, computed_from=("dataset_id",)),
    # We do not keep this attribute of a file. It has a column, so that a CSV's others stay in their places.
    Field("dataset_linked_data_default", Kind.STORED, computed_from=()),
]
_AS_PUBLISHED = [Field(name, Kind.STORED, computed_from=("id",)) for name in ("iati_xml", "iati_json")]
_NAMES = {name: (theirs,) for name, theirs in _STANDARD_NAMES.items()} | {
    **{field.name: (field.name,) for field in (*_FROM_DATASET, *_AS_PUBLISHED, fields.POINTS)},
    "id": ("id",),
    "iati_identifier": ("iati_identifier", "iati_identifier_exact"),
    "dataset_id": ("iati_activities_document_id",),
    "dataset_extras_iati_version": (VERSION,),
    CATCH_ALL: ("iati_text",),
}
_MADE_OF_WORDS = ("_url", "_uri", "_website", "_email", "_format", "_dimension_name", "_dimension_value", "_data_name")
_ALL_TEXT = Field(CATCH_ALL, Kind.TEXT, many=True, stored=False)
# A CSV may be read by position. Where the Datastore's order is not our tree's: a field, and the one that it follows.
_FOLLOWS = {
    "activity_scope_code": "contact_info_mailing_address_narrative_xml_lang",
    "location_location_reach_code": "location_ref",
    "sector_code": "sector_vocabulary_uri",
    "default_tied_status_code": "default_aid_type_vocabulary",
    "transaction_disbursement_channel_code": "transaction_receiver_org_narrative_xml_lang",
    "transaction_sector_code": "transaction_sector_vocabulary_uri",
    "transaction_flow_type_code": "transaction_recipient_region_narrative_xml_lang",
    "transaction_finance_type_code": "transaction_flow_type_code",
    "result_indicator_reference_vocabulary": "result_indicator_document_link_document_date_iso_date",
    "result_indicator_baseline_comment_narrative": "result_indicator_baseline_document_link_document_date_iso_date",
    "result_indicator_baseline_comment_narrative_xml_lang": "result_indicator_baseline_comment_narrative",
}


def _default_fields() -> tuple[str, ...]:
    names = [VERSION, "dataset_generated_datetime", "dataset_linked_data_default", *_STANDARD_NAMES.values()]
    for name, earlier in _FOLLOWS.items():
        names.remove(name)
        names.insert(names.index(earlier) + 1, name)
    return tuple(names)


DEFAULT_FIELDS = _default_fields()


class _UnderDatastoreNames(Core):
    # A document is its whole activity, even on a row.
    documents_at_once = 50
    gives_references_as_published = True

    def __init__(self, *parts: Any, **options: Any) -> None:
        super().__init__(*parts, **options)
        self.fields = {field.name: self._renamed(field) for field in self.declared}
        # A query creates a core that is missing, which must then have the schema of our own.
        self.declared = registry.cores()[self.name].declared

    def _renamed(self, field: Field) -> Field:
        if field.name not in _NAMES:
            return replace(field, internal=True)
        field = _matched_loosely(field)
        # A row's own values are lists of one, as they are cut from its activity's lists.
        if field.aliases and fields.dotted_name(field).startswith(f"{self.name}."):
            return replace(field, aliases=tuple(Name(name, "list") for name in _NAMES[field.name]))
        return replace(field, aliases=tuple(map(Name, _NAMES[field.name])))


def _matched_loosely(field: Field) -> Field:
    """The Datastore searches every code by word, in any case. That helps, except where one code contains another."""
    if field.kind is not Kind.CODE or field.name not in _STANDARD_NAMES or field.letter_case is not str:
        return field
    return replace(field, loosely="by word" if field.name.endswith(_MADE_OF_WORDS) else "any case")


class _Rows(_UnderDatastoreNames, RowCore):
    pass


class _Activities(_UnderDatastoreNames, RecordCore):
    def complete(self, documents: list[Document], wanted: frozenset[str]) -> None:
        super().complete(documents, wanted)
        if any(field.name in wanted for field in _FROM_DATASET):
            _add_dataset_fields(documents)
        if any(field.name in wanted for field in _AS_PUBLISHED):
            _add_as_published(documents, wanted)


@cache
def collections() -> dict[str, Core]:
    """The Datastore's three collections, by name."""
    of_activity = [*fields.ACTIVITY_FIELDS, *_FROM_DATASET]
    activities = _Activities("activity", [*of_activity, *_AS_PUBLISHED, _ALL_TEXT], default_fields=DEFAULT_FIELDS)
    rows = {name: _rows(name, activities, of_activity) for name in ROW_COLLECTIONS}
    return {"activity": activities, **rows}


def _rows(name: str, activities: Core, of_activity: Iterable[Field]) -> Core:
    """A row has every field of its activity, with those of its own element cut down to itself."""
    own = {field.name: field for field in fields.row_fields(name)}
    borrowed = [fields.borrowed(field) for field in of_activity if field.name in _NAMES and field.name not in own]
    # The narratives of the row's siblings are not its own, so its activity's whole text would find too much.
    narratives = tuple(
        field for field in _STANDARD_NAMES if field.endswith("_narrative") and not field.startswith(f"{name}_")
    )
    all_text = replace(_ALL_TEXT, also_in_parent=narratives)
    rows = _Rows(name, activities, [*own.values(), *borrowed, all_text], default_fields=DEFAULT_FIELDS)
    # So that a borrowed field is searched as the activity collection searches it.
    rows.parent_twin = activities
    return rows


def _add_dataset_fields(documents: list[Document]) -> None:
    by_id = {}
    for ids in chunks({document["dataset_id"] for document in documents}):
        for dataset in Dataset.objects.filter(uid__in=ids).only("uid", "loaded", "generated", "file_hash"):
            values = {
                "indexed_datetime": dataset.loaded and f"{dataset.loaded:%Y-%m-%dT%H:%M:%SZ}",
                "dataset_generated_datetime": dataset.generated and read_moment(dataset.generated)[0],
                "iati_activities_document_hash": dataset.file_hash,
            }
            by_id[dataset.uid] = {name: value for name, value in values.items() if value}
    for document in documents:
        document.update(by_id.get(document["dataset_id"], {}))


def _add_as_published(documents: list[Document], wanted: frozenset[str]) -> None:
    by_key = {document["id"]: document for document in documents}
    for key, xml in published_xml(by_key):
        if "iati_xml" in wanted:
            by_key[key]["iati_xml"] = xml.decode()
        if "iati_json" in wanted:
            by_key[key]["iati_json"] = orjson.dumps(nested_json(xml)).decode()
