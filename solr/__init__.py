"""Everything that speaks to Solr: declaring cores, the client, collections, and a local server.

It knows nothing of Django or of any app.
"""
