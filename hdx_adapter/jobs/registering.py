"""Registers packages one at a time, for the command, the admin and the gateway's route."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Q

from hdx_adapter.jobs import indexing, storing
from hdx_adapter.jobs.fetching import fetch_quietly
from hdx_adapter.mapping import descriptions
from hdx_adapter.mapping.descriptions import Wish
from hdx_adapter.mapping.packages import Package
from hdx_adapter.models import Dataset
from hdx_adapter.remote import gateway
from hdx_adapter.remote.addresses import parse_address
from hdx_adapter.remote.client import Hdx, NotFound, Unavailable
from iaticloud.storage.database import chunks


def register(hdx: Hdx, text: str, wish: Wish) -> list[Dataset]:
    """Register a typed package and return its datasets. A typo leaves nothing behind; a fault is noted on them."""
    address = parse_address(text)
    if not wish.resource and not wish.each_resource:
        wish = replace(wish, resource=address.resource)
    known = storing.live().filter(Q(package_id=address.package) | Q(package_name=address.package))
    try:
        package = hdx.show(address.package)
    except NotFound:
        # A package that we know may only have been renamed, which its id will show.
        fetch_quietly(hdx, known)
        raise
    except Unavailable as fault:
        if wish != Wish() or not known.exists():
            known = Dataset.objects.filter(pk=storing.expect(address.package, wish).pk)
        storing.postpone({each.package_id or each.package_name for each in known.all()}, str(fault))
        return list(known.all())
    return register_package(package, wish, address.package)


def register_package(package: Package, wish: Wish, asked: str = "") -> list[Dataset]:
    """Store a package that is already at hand, and return the datasets that the wish asked for."""
    if not wish.resource:
        return [dataset for dataset, _ in storing.store([package], wish, asked)]
    wanted = descriptions.choose_resource(package, wish.resource).id
    return [dataset for dataset, _ in storing.store([package], wish, asked) if dataset.wanted_resource == wanted]


def register_for_gateway(hdx: Hdx, gateway_id: str, package: str, wish: Wish) -> Dataset:
    """Record a registration under the gateway's id, try HDX at once, and return the dataset as it then stands."""
    dataset = storing.expect(package, wish, gateway_id)
    fetch_quietly(hdx, Dataset.objects.filter(pk=dataset.pk))
    dataset.refresh_from_db()
    return dataset


def choose(hdx: Hdx, dataset: Dataset, resource: str) -> list[Dataset]:
    """Settle a dataset that the rule could not. With no resource, register each JSON and CSV one."""
    wish = replace(dataset.wish, resource=resource, each_resource=not resource)
    if dataset.from_gateway:
        return [register_for_gateway(hdx, dataset.pk, dataset.package_id, wish)]
    chosen = register(hdx, dataset.package_id, wish)
    if dataset.wanted_resource and dataset not in chosen:
        for successor in chosen:
            storing.retag(successor, add=dataset.own_tags)
        storing.remove(Dataset.objects.filter(pk=dataset.pk), for_good=False)
    return chosen


def publish(datasets: Sequence[Dataset]) -> list[str]:
    """Bring the core up to date, tell the gateway of these datasets, and return what the gateway failed to take."""
    indexing.update_core()
    errors: list[str] = []
    for ids in chunks(dataset.pk for dataset in datasets):
        unsent = gateway.unsent().filter(pk__in=ids)
        gateway.send_changes(unsent)
        errors += unsent.exclude(gateway_error="").values_list("gateway_error", flat=True)
    storing.forget_removed()
    return errors
