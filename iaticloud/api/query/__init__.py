"""Reads a client's queries and functions, and writes them anew for Solr, with only what is known to be safe."""
