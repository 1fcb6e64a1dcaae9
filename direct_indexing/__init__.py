"""Indexes IATI data and answers questions about it.

Files come from `sources`, are read by `reading` into the `ledger`, and become Solr `documents`. `jobs` drive that;
`totals`, `search` and `explorer` answer from the result. The modules here are what Django and the platform look for.
"""
