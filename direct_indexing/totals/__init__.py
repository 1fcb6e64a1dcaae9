"""Sums of money. `parsing` reads a `Question`, `engine` adds it up, and `reply` and `sheets` present the result.

What totals can be filtered and grouped by is declared in `dimensions`.
"""
