"""Exports the matching records as they were published, in one IATI file."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain

from direct_indexing.ledger.content import published_xml
from iaticloud.api.interface import Format, Results
from iaticloud.exports.cells import gathered

VERSION = "dataset_extras_iati_version"
LATEST_VERSION = "2.03"
_ROOTS = {"activity": "iati-activities", "organisation": "iati-organisations"}


def _published(version_name: str, results: Results) -> Iterator[bytes]:
    """A file states one version, so a record of another follows a comment that gives its own."""
    pages = results.pages()
    first = next(pages)
    if results.is_whole and len(first) == results.size:
        versions = [document.get(VERSION, "") for document in first]
    else:
        versions = results.reply["facet_counts"]["facet_fields"][version_name][::2]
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


def iati_xml_format(version_name: str) -> Format:
    """The format for cores whose clients know a file's version by this name."""
    return Format(
        name="iati",
        extension="xml",
        content_type="application/xml",
        description="The matching records as they were published, in one IATI file.",
        write=lambda results: gathered(_published(version_name, results)),
        cores=tuple(_ROOTS),
        stylesheets=("activity-xml.xsl",),
        parameters=(
            ("fl", version_name),
            ("facet", "true"),
            ("facet.field", version_name),
            (f"f.{version_name}.facet.mincount", "1"),
            (f"f.{version_name}.facet.limit", "100"),
            ("json.nl", "flat"),
            ("group", "false"),
        ),
    )


IATI_XML = iati_xml_format(VERSION)
