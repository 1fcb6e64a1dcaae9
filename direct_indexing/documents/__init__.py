"""Declares the fields of the IATI cores and builds their documents. Pure: no Django and no network.

What is added to a document when a client reads it belongs in `completing`.
"""
