"""The database's record of what was read and what Solr should hold, and the two passes that keep both up to date.

`loading` takes files into the ledger, and `publishing` takes what is `pending` from the ledger into Solr.
"""
