"""Constant prices: the GDP deflator of the United States, and reading, fetching and storing it."""
