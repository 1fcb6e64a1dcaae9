"""Adds up the money that a question selects, with Solr's facets on the flow core. It words nothing for a reader."""
