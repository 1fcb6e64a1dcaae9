"""Completes documents as clients read them: lays their lists out again, and adds the fields that are not stored.

Unlike `documents`, it may ask Solr and the database.
"""
