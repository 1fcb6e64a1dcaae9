"""Reads the registry's metadata, in the Bulk Data Service's shape or in CKAN's, into CKAN's names."""

from typing import Any

from direct_indexing.sources.catalogue import SourceDataset

Json = dict[str, Any]

_BULK_PUBLISHER_NAMES = {
    "id": "id",
    "human_readable_name": "title",
    "iati_identifier": "publisher_iati_id",
    "organisation_identifier": "publisher_iati_id",
    "organisation_type": "publisher_organization_type",
    "hq_country": "publisher_country",
    "website": "publisher_url",
    "description": "publisher_description",
    "default_licence_id": "license_id",
    "data_portal_url": "publisher_ui_url",
    "exclusions_policy_url": "publisher_record_exclusions",
    "reporting_source_type": "publisher_source_type",
    "first_publication_date": "publisher_first_publish_date",
}


def _text(value: Any) -> str:
    return "" if value is None else str(value).replace("\0", "").strip()


def _name(entry: Json, key: str) -> str:
    if not _text(entry[key]):
        raise KeyError(key)
    return _text(entry[key])


def names_in(entry: Any) -> set[str]:
    """The id and name that an entry of either list of datasets still gives, however malformed it is."""
    if not isinstance(entry, dict):
        return set()
    names = [entry.get(key) for key in ("id", "short_name", "name")]
    return {name.strip() for name in names if isinstance(name, str) and name.strip()}


def _flattened(entry: Json, prefix: str = "") -> Json:
    """Returns nested metadata under dotted names, without what is empty."""
    flat: Json = {}
    for name, value in entry.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            for member in (member for member in value if isinstance(member, dict)):
                for key, item in _flattened(member, f"{prefix}{name}.").items():
                    flat.setdefault(key, []).append(item)
        elif _text(value):
            flat[prefix + name] = _text(value) if isinstance(value, str) else value
    return flat


def bulk_dataset(entry: Json) -> SourceDataset:
    """Returns the dataset that an entry of the Bulk Data Service's list describes."""
    good = entry.get("last_known_good_dataset") or {}
    download_url = _text(good.get("cached_dataset_xml_url") or good.get("cached_dataset_url_xml"))
    attempt = entry.get("most_recent_get_attempt") or {}
    cause = attempt.get("error_occurred") and _text((attempt.get("error_details") or {}).get("error_type"))
    no_copy = f"The Bulk Data Service has no copy ({cause})." if cause else "The Bulk Data Service has no copy."
    return SourceDataset(
        publisher=_name(entry, "reporting_org_short_name"),
        name=_name(entry, "short_name"),
        unavailable="" if download_url else no_copy,
        size=int(good.get("content_length") or 0),
        uid=_text(entry["id"]),
        source_url=_text(entry.get("source_url")),
        download_url=download_url,
        sha1=_text(good.get("hash")),
        listed_hash=_text(good.get("hash_excluding_generated_timestamp") or good.get("hash")),
        metadata=_flattened({"license_id": entry.get("licence_id") or entry.get("license_id")}),
    )


def bulk_publisher(entry: Json) -> tuple[str, Json]:
    """Returns the short name and metadata of one of the Bulk Data Service's reporting organisations."""
    renamed = {ours: entry[theirs] for theirs, ours in _BULK_PUBLISHER_NAMES.items() if entry.get(theirs)}
    return _text(entry["short_name"]), _flattened(renamed)


def ckan_dataset(package: Json) -> SourceDataset:
    """Returns the dataset that a CKAN package describes."""
    extras = {f"extras.{extra.get('key')}": extra.get("value") for extra in package.get("extras") or ()}
    metadata = _flattened(package) | _flattened(extras)
    url, listed_hash = (metadata.get(f"resources.{name}", [""])[0] for name in ("url", "hash"))
    return SourceDataset(
        publisher=metadata.get("organization.name") or "unknown",
        name=_name(package, "name"),
        uid=_text(package.get("id")),
        source_url=url,
        listed_hash=listed_hash,
        metadata=metadata,
    )


def ckan_publisher(organisation: Json) -> tuple[str, Json]:
    """Returns the short name and metadata of a CKAN organisation."""
    return _text(organisation["name"]), _flattened(organisation)
