"""An activity's XML in the Datastore's nested JSON."""

from typing import Any

from lxml import etree

from direct_indexing.reading.files import SAFE_PARSING, local_name
from direct_indexing.standard.nodes import LANGUAGE_ATTRIBUTE


def nested_json(xml: bytes) -> dict[str, Any]:
    """Each element is an object in a list under its tag, with "@name" for an attribute and "text()" for its text."""
    activity = etree.fromstring(xml, etree.XMLParser(**SAFE_PARSING))
    return {local_name(activity): [_as_object(activity)]}


def _as_object(element: etree._Element) -> dict[str, Any]:
    found: dict[str, Any] = {f"@{_attribute_name(element, name)}": value for name, value in element.attrib.items()}
    text = "".join([element.text or "", *(child.tail or "" for child in element)])
    if text.strip() or local_name(element) == "narrative":
        found["text()"] = text
    for child in element:
        tag = f"{child.prefix}:{local_name(child)}" if child.prefix else local_name(child)
        found.setdefault(tag, []).append(_as_object(child))
    return found


def _attribute_name(element: etree._Element, name: str) -> str:
    """With its prefix, where lxml gives its namespace."""
    if name == LANGUAGE_ATTRIBUTE:
        return "xml:lang"
    qualified = etree.QName(name)
    for prefix, namespace in element.nsmap.items():
        if prefix and namespace == qualified.namespace:
            return f"{prefix}:{qualified.localname}"
    return qualified.localname
