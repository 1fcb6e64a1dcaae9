"""Finds the field behind a public name, or says why it cannot be used and what can."""

import threading
from difflib import get_close_matches

from iaticloud import registry
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr import collections
from solr.fields import CATCH_ALL, Core, Field, Kind

BARE_SEARCH = Field(CATCH_ALL, Kind.TEXT, many=True)
LONGEST_NAME = 120

_creating = threading.Lock()


def public_cores() -> dict[str, Core]:
    """Returns the cores that clients may search, by name."""
    return {core.name: core for core in registry.cores().values() if core.public}


def parent_of(core: Core) -> Core | None:
    """Returns the core that this one's rows belong to, if any."""
    if core.parent is None:
        return None
    return core.parent_twin or registry.cores()[core.parent.core]


def create_if_missing(core: Core) -> None:
    """A core that nothing has been written to yet does not exist, and answers like an empty one once it does."""
    with _creating:
        collections.ensure(get_solr(), filter(None, (core, parent_of(core))))


def is_in_solr(field: Field) -> bool:
    """Returns whether Solr can search the field in its own core."""
    return field.computed_from is None and field.kind is not Kind.STORED


def named(core: Core, name: str) -> Field:
    """Returns the field behind a public name, or refuses the name with the nearest one."""
    if name in core.names:
        return core.names[name][0]
    if name == CATCH_ALL:
        return core.fields.get(CATCH_ALL, BARE_SEARCH)
    name = name[:LONGEST_NAME]
    message = f"The {core.name} core has no field {name}."
    if longer := _starting_with(core, name):
        message += f" Did you mean {longer[0]}?"
    if having := [other.name for other in public_cores().values() if name in other.names]:
        message += f" It is in {_listed(having)}."
        if core.parent and core.parent.core in having:
            message += f" To select rows by it, write {core.parent.core}:({name}:...)."
    elif not longer and (near := get_close_matches(name.lower(), core.names, 1, 0.7)):
        message += f" Did you mean {near[0]}?"
    raise Refused(message)


def usable(core: Core, name: str, purpose: str) -> Field:
    """A field that Solr holds in this core. `purpose` ends the sentence "it cannot be used to ..."."""
    field = named(core, name)
    if is_in_solr(field):
        return field
    message = f"In the {core.name} core, {name} is returned but cannot be used to {purpose}."
    if field.searched_in:
        message += f" The {field.searched_in} core can do that."
    elif able := [other.name for other in public_cores().values() if is_in_solr(other.names.get(name, [field])[0])]:
        message += f" That works in {_listed(able)}."
    raise Refused(message)


def column(core: Core, name: str, purpose: str) -> Field:
    """A field whose values can be read whole, which running text's cannot."""
    field = usable(core, name, purpose)
    if field.kind is Kind.TEXT:
        raise Refused(f"{name} is running text, searched by word: it cannot be used to {purpose}.")
    if field.kind is Kind.POINT:
        raise Refused(f"{name} holds points, found by a box or a distance: it cannot be used to {purpose}.")
    return field


def _starting_with(core: Core, name: str) -> list[str]:
    starts = (f"{name.lower()}_", f"{name.lower()}.")
    return sorted(
        (other for other, (field, _) in core.names.items() if other.startswith(starts) and is_in_solr(field)),
        key=lambda other: (not other.endswith(("code", "ref", "narrative")), len(other)),
    )


def _listed(cores: list[str]) -> str:
    if len(cores) == 1:
        return f"the {cores[0]} core"
    return f"the {', '.join(cores[:-1])} and {cores[-1]} cores"
