"""Adds up the money that a question selects, with DuckDB on the published flow files. It words nothing for a reader."""
