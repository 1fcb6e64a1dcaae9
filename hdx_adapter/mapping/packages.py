"""An HDX package, reduced to what we use. A value of the wrong type counts as missing, so that none stops a run."""

import re
from dataclasses import dataclass
from typing import Any

from hdx_adapter.mapping import dates

LONGEST_ID = 100
# Far below the 32,766 bytes that Solr allows a term.
LONGEST_LABEL = 1000
# Postgres stores no NUL, and nothing stores half a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ABSOLUTE = re.compile(r"(https?|ftps?)://\S", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Resource:
    id: str
    name: str
    format: str
    description: str
    location: str  # a path on HDX or an absolute address; empty when there is neither
    quarantined: bool
    modified: str

    @property
    def usable(self) -> bool:
        """Whether the resource can be downloaded."""
        return bool(self.location) and not self.quarantined

    def __str__(self) -> str:
        named = f"{self.name or 'unnamed'} ({self.format or 'no format'}, {self.id})"
        if self.quarantined:
            return f"{named}, which is in quarantine"
        if not self.location:
            return f"{named}, which has no download address"
        return named


@dataclass(frozen=True, slots=True)
class Package:
    id: str
    name: str
    title: str
    notes: str
    organisation: str
    organisation_name: str
    source: str
    licence_spellings: tuple[str, ...]  # license, license_id, license_title
    licence_wording: str
    tags: tuple[str, ...]
    groups: dict[str, str]  # titles by name
    period: tuple[str, str]
    ongoing: bool
    created: str
    modified: str
    archived: bool
    by_request: bool
    resources: tuple[Resource, ...]


def text(value: object) -> str:
    """Return the value as text that can be stored, which is empty if it is no string."""
    if not isinstance(value, str):
        return ""
    return _UNSTORABLE.sub("", value).strip()


def label(value: object) -> str:
    """Return the value as text that is short enough to be one term in Solr."""
    return text(value)[:LONGEST_LABEL].rstrip()


def typed_tags(typed: str) -> list[str]:
    """The tags in a text that separates them with commas, semicolons or line breaks."""
    tags = (label(" ".join(part.split())) for part in re.split(r"[,;\r\n]", typed))
    return list(filter(None, tags))


def parse_package(raw: object) -> Package | None:
    """Return the package that HDX's JSON describes, or None if that has neither an id nor a name."""
    if not isinstance(raw, dict):
        return None
    name = text(raw.get("name"))[:LONGEST_ID]
    identifier = text(raw.get("id"))[:LONGEST_ID] or name
    if not identifier.strip("."):
        return None
    organisation = next(iter(_objects([raw.get("organization")])), {})
    licence, licence_id, licence_title = (label(raw.get(key)) for key in ("license", "license_id", "license_title"))
    wording = (licence_title or licence or licence_id, text(raw.get("license_other")))
    period = label(raw.get("dataset_date"))
    name = name or identifier
    return Package(
        id=identifier,
        name=name,
        title=label(raw.get("title")),
        notes=text(raw.get("notes")),
        organisation=label(organisation.get("title")) or label(organisation.get("name")),
        organisation_name=label(organisation.get("name")),
        source=label(raw.get("dataset_source")),
        licence_spellings=(licence, licence_id, licence_title),
        licence_wording=": ".join(filter(None, wording)),
        tags=tuple(label(tag.get("display_name")) or label(tag.get("name")) for tag in _objects(raw.get("tags"))),
        groups={
            label(group.get("name")).lower(): label(group.get("title")) or label(group.get("display_name"))
            for group in _objects(raw.get("groups"))
        },
        period=dates.period(period, name),
        ongoing=period.rstrip("] ").endswith("*"),
        created=dates.instant(text(raw.get("metadata_created")), name),
        modified=dates.instant(text(raw.get("metadata_modified")), name),
        archived=_flag(raw.get("archived")),
        by_request=_flag(raw.get("is_requestdata_type")),
        resources=tuple(_resource(each, number, name) for number, each in enumerate(_objects(raw.get("resources")), 1)),
    )


def _resource(raw: dict[str, Any], number: int, package: str) -> Resource:
    return Resource(
        id=text(raw.get("id"))[:LONGEST_ID] or str(number),
        name=label(raw.get("name")),
        format=label(raw.get("format")).upper(),
        description=text(raw.get("description")),
        location=_location(raw),
        quarantined=_flag(raw.get("in_quarantine")),
        modified=dates.instant(text(raw.get("last_modified")), package),
    )


def _location(resource: dict[str, Any]) -> str:
    path = text(resource.get("hdx_rel_url"))
    if path.startswith("dataset/"):
        return f"/{path}"
    if path.startswith("/") and not path.startswith("//"):
        return path
    # For an external link `hdx_rel_url` is often stale, so it comes last.
    addresses = (text(resource.get("url")), text(resource.get("download_url")), path)
    return next(filter(_ABSOLUTE.match, addresses), "")


def _objects(value: object) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def _flag(value: object) -> bool:
    return value is True or text(value).lower() == "true"
