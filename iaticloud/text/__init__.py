"""Reads bytes, flags, dates and countries as people write them, and writes counts. It knows no Django and no app."""
