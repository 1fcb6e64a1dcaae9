"""Reads IATI XML, as publishers really write it, into records and findings. Pure: no Django and no network."""
