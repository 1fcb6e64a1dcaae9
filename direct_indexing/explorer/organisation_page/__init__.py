"""The page of one organisation: what it publishes, pays and receives."""
