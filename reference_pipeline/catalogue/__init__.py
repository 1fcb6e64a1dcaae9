"""The records that references are resolved against: reading their files, storing them and indexing them."""
