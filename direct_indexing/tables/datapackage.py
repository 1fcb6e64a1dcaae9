"""Describes the tables as a Frictionless Data Package: their types, keys and licences."""

from collections.abc import Mapping
from datetime import datetime

from direct_indexing.tables.layout import ROOT_TABLES, Table, record_key
from solr.fields import Document, Field, Kind

DATASETS = Table(
    "datasets",
    "dataset",
    "One row for each file, with the licence under which its publisher released it.",
    tuple(Field(name, Kind.CODE) for name in ("publisher", "name", "url", "licence")),
)
UNKNOWN_LICENCE = "notspecified"
_TYPES = {Kind.NUMBER: "number", Kind.INTEGER: "integer", Kind.BOOLEAN: "boolean", Kind.DATE: "datetime"}
_SOURCES = [
    {"title": "The publishers of IATI data, under the IATI Standard", "path": "https://iatistandard.org"},
    {"title": "Exchange rates of the International Monetary Fund and the European Central Bank"},
]


def columns_of(table: Table) -> list[Field]:
    """All of the table's columns, with its key first."""
    return [Field("id", Kind.CODE), *table.columns]


def schema_of(table: Table) -> Document:
    """The table's Table Schema."""
    fields = []
    for column in columns_of(table):
        described = {"description": column.description} if column.description else {}
        fields.append({"name": column.name, "type": _TYPES.get(column.kind, "string"), **described})
    targets = {record_key(kind): name for kind, name in ROOT_TABLES.items()} | {"dataset_id": DATASETS.name}
    if table.parent:
        targets["parent_id"] = table.parent.name
    foreign_keys = [
        {"fields": [column.name], "reference": {"resource": targets[column.name], "fields": ["id"]}}
        for column in table.columns
        if column.name in targets
    ]
    return {"fields": fields, "primaryKey": ["id"], "foreignKeys": foreign_keys}


def package(row_counts: Mapping[Table, int], licences: set[str], version: str, created: datetime) -> Document:
    """The contents of datapackage.json. `version` names the state of the index."""
    return {
        "name": "iati-snapshot",
        "title": "IATI data as flat tables",
        "description": "Each row is under the licence of its dataset, which the table datasets gives.",
        "id": version,
        "created": created.isoformat(timespec="seconds"),
        "licenses": [{"name": name} for name in sorted(licences)],
        "sources": _SOURCES,
        "resources": [
            {
                "name": table.name,
                "description": table.description,
                "path": f"{table.name}.parquet",
                "format": "parquet",
                "mediatype": "application/vnd.apache.parquet",
                "rows": rows,
                "schema": schema_of(table),
            }
            for table, rows in row_counts.items()
        ],
    }
