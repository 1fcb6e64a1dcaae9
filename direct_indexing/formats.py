"""Declares to the API the export formats that only IATI has."""

from direct_indexing.exports.geojson import GEOJSON
from direct_indexing.exports.iati_xml import IATI_XML
from direct_indexing.exports.stylesheets import stylesheet_format

FORMATS = [
    IATI_XML,
    GEOJSON,
    *(
        stylesheet_format(element, is_dotted)
        for element in ("", "recipient-country", "sector")
        for is_dotted in (False, True)
    ),
]
