"""Chooses the rate between two currencies for a month. Nothing here writes to the database."""
