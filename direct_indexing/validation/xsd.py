"""Writes the Standard's structure as an XML Schema in memory, for libxml2 to check records against."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lxml import etree
from lxml.builder import ElementMaker

from direct_indexing.standard.structure import Attribute, Shape
from direct_indexing.validation.findings import Element

_XS_NAMESPACE = "http://www.w3.org/2001/XMLSchema"
_XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
_XS = ElementMaker(namespace=_XS_NAMESPACE, nsmap={"xs": _XS_NAMESPACE})
_FOREIGN = {"namespace": "##other", "processContents": "lax"}
_UNREAD = "unread"

# A schema holds the errors of its latest check, so threads cannot share one.
_of_this_thread = threading.local()


def root_schema_of(root: Shape) -> etree.XMLSchema:
    """Returns a schema that takes the root without its records."""
    return _kept(f"root {id(root)}", lambda: _element(replace(root, children=())))


def schema_of(shape: Shape) -> etree.XMLSchema:
    """Returns a schema that takes a record, or an element of one, alone."""
    return _kept(f"whole {id(shape)}", lambda: _element(shape))


def shallow_schema_of(shape: Shape) -> etree.XMLSchema:
    """Returns a schema that takes one element alone, and looks at its children's order but not into them."""

    def declare() -> Element:
        unread = tuple(replace(child, text_type=_UNREAD) for child in shape.children)
        declaration = _element(replace(shape, children=unread))
        for extensions in declaration.iter(f"{{{_XS_NAMESPACE}}}any"):
            extensions.set("processContents", "skip")
        return declaration

    return _kept(f"shallow {id(shape)}", declare)


def _kept(key: str, declare: Callable[[], Element]) -> etree.XMLSchema:
    """Keys hold a shape's id, since its hash takes in its whole tree. `shape_of` keeps every shape for good."""
    schemas = vars(_of_this_thread)
    if key not in schemas:
        parser = etree.XMLParser(no_network=True)
        parser.resolvers.add(_XmlAttributes())
        imported = _XS("import", namespace=_XML_NAMESPACE, schemaLocation="xml-attributes")
        schemas[key] = etree.XMLSchema(etree.fromstring(etree.tostring(_XS.schema(imported, declare())), parser))
    return schemas[key]


class _XmlAttributes(etree.Resolver):
    """Declares `xml:lang`, which may be empty. Another namespace needs a schema of its own."""

    def resolve(self, url: str, public_id: str, context: Any) -> Any:
        empty = _XS.simpleType(_XS.restriction(_XS.length(value="0"), base="xs:string"))
        language = _XS.attribute(_XS.simpleType(_XS.union(empty, memberTypes="xs:language")), name="lang")
        schema = _XS.schema(language, targetNamespace=_XML_NAMESPACE)
        return self.resolve_string(etree.tostring(schema), context)


def _element(shape: Shape) -> Element:
    if shape.text_type == _UNREAD:
        anything = _XS.sequence(_XS.any(processContents="skip", minOccurs="0", maxOccurs="unbounded"))
        unread = _XS.complexType(anything, _XS.anyAttribute(processContents="skip"), mixed="true")
        return _XS.element(unread, name=shape.tag)
    if shape.text_type == "anyType":
        return _XS.element(name=shape.tag)
    attributes = [_attribute(attribute) for attribute in shape.attributes]
    if shape.takes_foreign_attributes:
        attributes.append(_XS.anyAttribute(_FOREIGN))
    if shape.text_type:
        content = [_XS.simpleContent(_XS.extension(*attributes, base=f"xs:{shape.text_type}"))]
    else:
        content = [_sequence(shape.children), *attributes]
    return _XS.element(_XS.complexType(*content), name=shape.tag)


def _sequence(children: tuple[Shape, ...]) -> Element:
    return _XS.sequence(
        *(_child(child) for child in children if not child.follows_extensions),
        _XS.any(_FOREIGN, minOccurs="0", maxOccurs="unbounded"),
        *(_child(child) for child in children if child.follows_extensions),
    )


def _child(shape: Shape) -> Element:
    element = _element(shape)
    if not shape.required:
        element.set("minOccurs", "0")
    if shape.repeats:
        element.set("maxOccurs", "unbounded")
    return element


def _attribute(attribute: Attribute) -> Element:
    if attribute.name == "xml:lang":
        return _XS.attribute(ref=attribute.name)
    use = "required" if attribute.required else "optional"
    return _XS.attribute(name=attribute.name, type=f"xs:{attribute.type}", use=use)
