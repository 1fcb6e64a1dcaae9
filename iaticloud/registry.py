"""Finds what the apps declare, so that this package need not import any of them."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.conf import settings

from solr.fields import Core


def declared(module: str, attribute: str) -> list[Any]:
    """Returns the items of the list `<app>.<module>.<attribute>` of every app that has one."""
    names = [f"{app}.{module}" for app in settings.PRODUCT_APPS]
    return [item for name in names if find_spec(name) for item in getattr(import_module(name), attribute, ())]


@cache
def cores() -> dict[str, Core]:
    """Returns every app's cores, by name."""
    return {core.name: core for core in declared("cores", "CORES")}
