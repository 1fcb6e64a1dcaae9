"""From a package and one of its resources to a dataset's metadata, tags and search document."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from hdx_adapter.mapping.countries import iso2
from hdx_adapter.mapping.licences import accepted_licence
from hdx_adapter.mapping.packages import Package, Resource
from iaticloud.errors import Refused

HDX_TAG = "HDX API"
DATA_FORMATS = ("JSON", "CSV")  # in order of preference
LISTED_IN_A_REASON = 25


class NoResource(Refused):
    """The message is the reason of a failed dataset."""


@dataclass(frozen=True)
class Wish:
    """How a package was asked for."""

    resource: str = ""  # its id or name; when empty, the rule chooses
    each_resource: bool = False
    name: str = ""  # for a package without a title
    user_id: str = ""
    applications: tuple[str, ...] = ()


def data_resources(package: Package) -> list[Resource]:
    """Return the package's usable JSON and CSV resources."""
    return [resource for resource in package.resources if resource.usable and resource.format in DATA_FORMATS]


def choose_resource(package: Package, wanted: str = "") -> Resource:
    """Return the wanted resource, else the only JSON one, else the only CSV one, or raise `NoResource`."""
    if wanted:
        return _named_resource(package, wanted)
    candidates = data_resources(package)
    for data_format in DATA_FORMATS:
        matching = [resource for resource in candidates if resource.format == data_format]
        if len(matching) == 1:
            return matching[0]
    if candidates:
        raise NoResource(f"The package has no single JSON or CSV resource. Candidates: {_listed(candidates)}.")
    if package.resources:
        raise NoResource(f"The package has no usable JSON or CSV resource. It has: {_listed(package.resources)}.")
    by_request = ": its data is shared by request only" if package.by_request else ""
    raise NoResource(f"The package has no resources{by_request}.")


def _named_resource(package: Package, wanted: str) -> Resource:
    key = wanted.strip().casefold()
    matching = [resource for resource in package.resources if resource.id.casefold() == key][:1]
    matching = matching or [resource for resource in package.resources if resource.name.casefold() == key]
    usable = [resource for resource in matching if resource.usable]
    if len(usable) == 1:
        return usable[0]
    if usable:
        raise NoResource(f"Several resources are named {wanted!r}. Give the id of one: {_listed(usable)}.")
    if matching:
        raise NoResource(f"The resource cannot be used: {_listed(matching)}.")
    raise NoResource(f"The package has no resource {wanted!r}. It has: {_listed(package.resources) or 'none'}.")


def _listed(resources: Sequence[Resource]) -> str:
    listed = [str(resource) for resource in resources[:LISTED_IN_A_REASON]]
    if len(resources) > LISTED_IN_A_REASON:
        listed.append(f"and {len(resources) - LISTED_IN_A_REASON} more")
    return "; ".join(listed)


def metadata(package: Package, resource: Resource, wish: Wish, host: str) -> dict[str, str]:
    """Return a dataset's metadata, under the gateway's names. `host` is HDX's address."""
    download = resource.location
    if download.startswith("/"):
        download = host + download
    return {
        "userId": wish.user_id,
        "language": "en",
        "resource": resource.id,
        "name": package.title or wish.name or package.name,
        "description": resource.description or package.notes,
        "sourceOrganization": package.organisation,
        "dataDownloadUrl": download,
        "dataSourceUrl": f"{host}/dataset/{quote(package.name, safe='')}",
        "dataSourceEndpoint": download,
        "license": accepted_licence(*package.licence_spellings),
        "hdxLicense": package.licence_wording,
        "status": "published",
    }


def tags(package: Package, applications: Iterable[str]) -> list[str]:
    """Return the package's tags and ours. Those that differ only in case are one, and ours keep their spelling."""
    own = {tag.casefold(): tag for tag in (HDX_TAG, *applications)}
    return distinct_tags(own.get(tag.casefold(), tag) for tag in (*package.tags, *own.values()))


def distinct_tags(given: Iterable[str]) -> list[str]:
    """Each tag once, in its first spelling, and no empty one."""
    distinct: dict[str, str] = {}
    for tag in filter(None, given):
        distinct.setdefault(tag.casefold(), tag)
    return list(distinct.values())


def facts(package: Package, resource: Resource) -> dict[str, Any]:
    """Return what the core holds beside the metadata. Download counts would change every document daily."""
    return {
        "notes": package.notes if resource.description else "",
        "organisation_name": package.organisation_name,
        "source": package.source,
        "license_id": package.licence_spellings[1],
        "country": [title for title in package.groups.values() if title],
        "country_code": list(filter(None, map(iso2, package.groups))),
        "country_iso3": [group.upper() for group in package.groups if iso2(group)],
        "date_start": package.period[0],
        "date_end": package.period[1],
        "ongoing": package.ongoing,
        "created": package.created,
        "modified": package.modified,
        "archived": package.archived,
        "resource_name": resource.name,
        "resource_modified": resource.modified,
        "format": resource.format,
    }
