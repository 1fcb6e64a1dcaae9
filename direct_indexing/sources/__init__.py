"""Where IATI files come from: the feed, dumps, folders, archives and URLs.

Each source gives a `Catalogue` of datasets, and `locations` reads their files. Nothing here knows the ledger.
"""
