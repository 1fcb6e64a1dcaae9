"""The public list of what publishers added, changed and removed, with which a client keeps a copy up to date."""
