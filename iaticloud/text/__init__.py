"""Reads what people and files write: bytes, flags, dates and countries. Nothing here knows Django or any app."""
