"""The schema check, 0.3.1: libxml2 finds the faults, and they are put in plain words here."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from lxml import etree

from direct_indexing.standard.structure import Shape, shape_of
from direct_indexing.validation.findings import CRITICAL, Check, Element, Fault, Spot, literal
from direct_indexing.validation.source import written_name
from direct_indexing.validation.xsd import root_schema_of, schema_of, shallow_schema_of

# For each error libxml2 counts the earlier siblings of the element and of its ancestors. So where an element has more
# children than this, it and its ancestors are checked a child at a time.
MOST_CHILDREN_AT_ONCE = 3000
# The first test is quick, and spares most records the second.
_HOLDS_A_CROWD = etree.XPath(
    f"descendant::*[{MOST_CHILDREN_AT_ONCE + 1}] and descendant-or-self::*/*[{MOST_CHILDREN_AT_ONCE + 1}]"
)
_ATTRIBUTE_NAMED = re.compile(r"Element '[^']*'(?:, attribute|: The attribute) '([^']*)'")
_TYPE_NAMED = re.compile(r"type 'xs:(\w+)'\.$")
_STEP = re.compile(r"/([^/\[]+)(?:\[(\d+)])?")
_HOW_TO_WRITE = {
    "date": "a day that exists, such as 2024-12-31",
    "dateTime": "a date and a time, such as 2024-12-31T09:30:00Z",
    "decimal": "a number such as 1234.5, without separators or units",
    "boolean": "true, false, 1 or 0",
    "int": "a whole number",
    "nonNegativeInteger": "a whole number, 0 or more",
    "positiveInteger": "a whole number, 1 or more",
    "anyURI": "a web address, with special characters percent-encoded",
    "NMTOKEN": "one word, without spaces",
    "language": "a language code, such as en",
}


@lru_cache(maxsize=1024)
def schema_check(message: str, mend: str) -> Check:
    """Returns 0.3.1 with these words. They may hold `{value}`, and no other braces."""
    return Check("0.3.1", CRITICAL, "schema", "schema", message, mend)


class _Error(NamedTuple):
    type: int
    message: str
    element: Element


def _errors_in(top: Element, schema: etree.XMLSchema) -> list[_Error]:
    if schema.validate(top):
        return []
    finder = _Finder(top)
    return [_Error(error.type, error.message, finder.element_at(_path_of(error))) for error in schema.error_log]


def _path_of(error: etree._LogEntry) -> str:
    try:
        return error.path or ""
    except UnicodeDecodeError as cut:
        # libxml2 has cut a very long name in the middle of a letter.
        return cut.object.decode(errors="ignore")


def _errors_of_part(element: Element, shape: Shape) -> list[_Error]:
    """The errors in a record or in any element of it, in time that is in proportion to its size."""
    if not (len(element) and shape.children and _HOLDS_A_CROWD(element)):
        return _errors_in(element, schema_of(shape))
    errors = _errors_in(element, shallow_schema_of(shape))
    # As libxml2 does, look no further than the first child that is out of place.
    unexpected = {error.element for error in errors}
    shapes = {child.tag: child for child in shape.children}
    for child in takewhile(lambda child: child not in unexpected, element):
        if child.tag in shapes:
            errors += _errors_of_part(child, shapes[child.tag])
    return errors


class SchemaChecker:
    """Checks the root and the records of one file."""

    def __init__(self, root_tag: str, version: str) -> None:
        self._version = version
        self._root_shape = shape_of(root_tag, version)
        self.record_tag = self._root_shape.children[0].tag

    def root_faults(self, root: Element) -> list[Fault]:
        """Returns the faults in the root's attributes."""
        alone = copy.copy(root)
        alone.text = None
        del alone[:]
        errors = [error._replace(element=root) for error in _errors_in(alone, root_schema_of(self._root_shape))]
        return list(self._faults(errors, root, self._root_shape))

    def record_faults(self, record: Element) -> list[Fault]:
        """Returns one fault for each distinct error in a record, with every spot that has it."""
        shape = self._root_shape.children[0]
        return list(self._faults(_errors_of_part(record, shape), record, shape))

    def _faults(self, errors: list[_Error], top: Element, top_shape: Shape) -> Iterator[Fault]:
        by_message = defaultdict(list)
        for error in errors:
            by_message[error.message].append(error)
        for message, alike in by_message.items():
            named = _ATTRIBUTE_NAMED.match(message)
            attribute = named[1] if named else ""
            spots = [(error.element, attribute) for error in alike]
            if alike[0].type == etree.ErrorTypes.SCHEMAV_ELEMENT_CONTENT:
                yield from self._content_faults(message, spots, top, top_shape)
            else:
                yield Fault(self._worded(alike[0].type, message, spots[0]), spots)

    def _worded(self, error_type: int, message: str, spot: Spot) -> Check:
        element, attribute = spot
        subject = f"<{written_name(element)}>"
        name = literal(attribute.replace("{http://www.w3.org/XML/1998/namespace}", "xml:"))
        if error_type == etree.ErrorTypes.SCHEMAV_CVC_COMPLEX_TYPE_4:
            return schema_check(f"{subject} lacks its @{name}.", f"Add the attribute {name}.")
        if message.endswith("is not allowed.") and attribute:
            mend = "Remove the attribute, or correct its name."
            return schema_check(f"Version {self._version} has no @{name} on {subject}.", mend)
        if "is not a valid value" in message:
            named = _TYPE_NAMED.search(message)
            form = _HOW_TO_WRITE.get(named[1] if named else "language", "a value of the right type")
            holder = f"@{name} of {subject}" if attribute else subject
            return schema_check(f"The {holder} cannot be {{value}}.", f"Write {form}.")
        if "Character content" in message:
            return schema_check(f"{subject} holds loose text.", "Remove the text, or put it in a <narrative>.")
        if "Element content is not allowed" in message:
            return schema_check(f"{subject} may hold only text.", "Remove the elements in it, or write < as &lt;.")
        return schema_check(literal(" ".join(message.split())), "Make the element follow the Standard's schema.")

    def _content_faults(self, message: str, spots: list[Spot], top: Element, top_shape: Shape) -> Iterator[Fault]:
        """libxml2 stops at an element's first wrong child. Any further children that it lacks are extras."""
        element = spots[0][0]
        is_unexpected = "This element is not expected" in message
        parent = element.getparent() if is_unexpected else element
        shape = _shape_at(parent, top, top_shape)
        present = {child.tag for child in parent}
        missing = [child.tag for child in shape.children if child.required and child.tag not in present]
        if is_unexpected and not (missing and _comes_before(missing[0], element.tag, shape)):
            yield Fault(self._misplaced(element, shape), spots, value=written_name(element))
        else:
            tag = missing.pop(0) if missing else "an element"
            yield Fault(_lacking(shape, tag), spots, value="")
        for tag in missing:
            yield Fault(_lacking(shape, tag), [(parent, "")], extra=True, value="")

    def _misplaced(self, element: Element, parent: Shape) -> Check:
        subject = f"<{written_name(element)}>"
        shape = parent.child(element.tag)
        if shape is None and element.tag.startswith("{"):
            return schema_check(f"{subject} comes too early.", "Put elements of your own after the Standard's.")
        if shape is None:
            mend = "Remove it, correct its name, or put it in a namespace of your own."
            return schema_check(f"Version {self._version} has no {subject} in <{parent.tag}>.", mend)
        if not shape.repeats and next(element.itersiblings(element.tag, preceding=True), None) is not None:
            return schema_check(f"<{parent.tag}> has more than one {subject}.", "Keep only one.")
        present = {child.tag for child in element.getparent()}
        order = ", ".join(child.tag for child in parent.children if child.tag in present)
        return schema_check(f"{subject} is out of order in <{parent.tag}>.", f"Use this order: {order}.")


def _lacking(parent: Shape, tag: str) -> Check:
    return schema_check(f"<{parent.tag}> lacks its <{tag}>.", f"Add the <{tag}>, where the Standard has it.")


def _comes_before(tag: str, other: str, parent: Shape) -> bool:
    order = [child.tag for child in parent.children]
    return other in order and order.index(tag) < order.index(other)


def _shape_at(element: Element, top: Element, top_shape: Shape) -> Shape:
    if element is top:
        return top_shape
    return _shape_at(element.getparent(), top, top_shape).child(element.tag) or top_shape


class _Finder:
    """Follows the paths in libxml2's errors. XPath would count a large record's children again for each one."""

    def __init__(self, top: Element) -> None:
        self._top = top
        self._children: dict[tuple[Element, str], list[Element]] = {}

    def element_at(self, path: str) -> Element:
        element = self._top
        for name, position in _STEP.findall(path)[1:]:
            if (element, name) not in self._children:
                self._children[element, name] = _children_called(element, name)
            namesakes = self._children[element, name]
            index = int(position or 1) - 1
            if index >= len(namesakes):
                break
            element = namesakes[index]
        return element


def _children_called(parent: Element, name: str) -> list[Element]:
    if namesakes := [child for child in parent if _is_called(child, name)]:
        return namesakes
    # libxml2 cuts very long names short.
    return [child for child in parent if written_name(child).startswith(name)]


def _is_called(element: Element, name: str) -> bool:
    if ":" in name:
        return written_name(element) == name
    return name in ("*", element.tag)
