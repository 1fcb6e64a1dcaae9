"""The commands that import, update, dump and convert with exchange rates."""
