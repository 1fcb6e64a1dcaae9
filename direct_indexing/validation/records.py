"""An activity or organisation, with its elements sorted by path in one pass for all the checks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from direct_indexing.standard.nodes import Node
from direct_indexing.standard.tree import TREES
from direct_indexing.validation.findings import Element, Spot
from direct_indexing.validation.lists import Lists


@dataclass(frozen=True)
class Setting:
    """What is the same for every record of a file."""

    version: str
    lists: Lists
    now: float  # in seconds since 1970


class _Branch(NamedTuple):
    path: str
    children: dict[str, "_Branch"]


def _branches(node: Node, above: str = "") -> dict[str, _Branch]:
    # Narratives are a third of all elements, and no check looks for them by path.
    return {
        child.tag: _Branch(above + child.tag, _branches(child, f"{above}{child.tag}/"))
        for child in node.children
        if child.tag != "narrative"
    }


_BRANCHES = {tree.tag: _branches(tree) for tree in TREES.values()}


class Record:
    """Paths are from the record's own element, whose path is empty: `transaction/value`, for example."""

    def __init__(self, element: Element, setting: Setting) -> None:
        self.element = element
        self.setting = setting
        self.by_path: dict[str, list[Element]] = defaultdict(list, {"": [element]})
        self._gather(element, _BRANCHES[element.tag])

    def _gather(self, parent: Element, branches: dict[str, _Branch]) -> None:
        by_path = self.by_path
        for child in parent[:]:  # lxml makes a list faster than an iterator
            branch = branches.get(child.tag)
            if branch:
                path, children = branch
                by_path[path].append(child)
                if children:
                    self._gather(child, children)

    def at(self, path: str) -> Sequence[Element]:
        """Returns the elements at a path, in the file's order."""
        return self.by_path.get(path, ())

    def spots(self, path: str, attribute: str = "") -> list[Spot]:
        """Returns each occurrence of an attribute at a path or, with no attribute, each element there."""
        return spots_of(self.at(path), attribute)


def spots_of(elements: Sequence[Element], attribute: str = "") -> list[Spot]:
    """Returns this attribute of the elements that have it or, with no attribute, the elements themselves."""
    if not elements:
        return []
    return [(element, attribute) for element in elements if not attribute or element.get(attribute) is not None]


def has_child(element: Element, *tags: str) -> bool:
    """Returns whether an element has a child with one of these tags."""
    return any(child.tag in tags for child in element[:])
