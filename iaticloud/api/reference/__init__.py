"""The API's description of itself: the page at /api/ and the OpenAPI file, both made from declarations."""
