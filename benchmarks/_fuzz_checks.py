"""What must hold of the result of more than one fuzzing target."""

import orjson

from solr.fields import Core, Document, Kind

LONGEST_TERM_BYTES = 32_766


def check_storable(value: object) -> None:
    """Postgres takes no NUL, and nothing takes half a surrogate pair."""
    assert b"\\u0000" not in orjson.dumps(value, default=list).replace(b"\\\\", b""), "NUL in a value"


def check_document(core: Core, document: Document) -> None:
    for name, held in document.items():
        assert name in core.fields, f"unknown field: {name}"
        field = core.fields[name]
        assert field.many or not isinstance(held, list), f"list in a single field: {name}"
        for value in held if isinstance(held, list) else [held]:
            assert value is not None, f"null, or a number that is not finite: {name}"
            if field.kind in (Kind.CODE, Kind.REFERENCE):
                assert len(str(value).encode()) <= LONGEST_TERM_BYTES, f"term too long: {name}"
