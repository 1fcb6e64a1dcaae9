"""Finds the record that a reference cites: reads it, fetches candidates, compares their fields and scores them.

Callers use `service.resolve`.
"""
