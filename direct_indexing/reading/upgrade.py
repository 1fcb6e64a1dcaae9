"""Rewrites the elements that version 2.01 renamed or removed into their successors, in place.

Text that moved into narratives, and codes that became numbers, are the reader's job: they turn up under any version.
"""

from lxml import etree

_RENAMED = {
    "crs-add/aidtype-flag": "other-flags",
    "location/location-type": "feature-designation",
}
_GAZETTEERS = {"GEO": "G1", "1": "G1", "OSM": "G2", "3": "G2"}
_ACTIVITY_WEB_PAGE = "A12"
_ISO_COUNTRY_VOCABULARY = "A4"


def upgrade(record: etree._Element, kind: str) -> None:
    """Rewrite an activity's or organisation's version 1 elements as version 2 has them."""
    if kind == "organisation":
        if record.find("organisation-identifier") is None:
            for identifier in record.iterchildren("iati-identifier"):
                identifier.tag = "organisation-identifier"
        return
    for element in record.iterchildren("activity-website"):
        element.tag = "document-link"
        element.set("url", _take_text(element))
        element.set("format", "text/html")
        etree.SubElement(element, "category", code=_ACTIVITY_WEB_PAGE)
    for element in record.iterchildren("other-identifier"):
        _upgrade_other_identifier(element)
    for element in record.iterchildren("activity-status"):
        if label := (element.text or "").strip():
            element.set("text", label)
    for path, tag in _RENAMED.items():
        for element in record.iterfind(path):
            element.tag = tag
    for location in record.iterchildren("location"):
        _upgrade_location(location)


def _take_text(element: etree._Element) -> str:
    text, element.text = element.text or "", None
    return text.strip()


def _upgrade_other_identifier(element: etree._Element) -> None:
    if not element.get("ref"):
        element.set("ref", _take_text(element))
    owner_ref, owner_name = element.attrib.pop("owner-ref", ""), element.attrib.pop("owner-name", "")
    if owner_ref or owner_name:
        etree.SubElement(element, "owner-org", ref=owner_ref).text = owner_name


def _upgrade_location(location: etree._Element) -> None:
    has_exactness = location.find("exactness") is not None
    for element in location.iterchildren("coordinates"):
        element.tag = "point"
        latitude, longitude = (element.attrib.pop(name, "").strip() for name in ("latitude", "longitude"))
        if latitude or longitude:
            element.set("srsName", "http://www.opengis.net/def/crs/EPSG/0/4326")
            etree.SubElement(element, "pos").text = f"{latitude} {longitude}"
        if (precision := element.attrib.pop("precision", "").strip()) and not has_exactness:
            has_exactness = True
            etree.SubElement(location, "exactness", code="1" if precision == "1" else "2")
    for element in location.iterchildren("gazetteer-entry"):
        element.tag = "location-id"
        agency = element.attrib.pop("gazetteer-ref", "").strip()
        element.set("vocabulary", _GAZETTEERS.get(agency, agency))
        element.set("code", _take_text(element))
    for element in location.findall("administrative"):
        for level, name in enumerate(("country", "adm1", "adm2")):
            if code := element.attrib.pop(name, "").strip():
                area = etree.SubElement(location, "administrative") if element.get("code") else element
                area.attrib.update({"code": code, "level": str(level)})
                if name == "country":
                    area.set("vocabulary", _ISO_COUNTRY_VOCABULARY)
