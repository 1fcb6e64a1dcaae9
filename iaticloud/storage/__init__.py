"""The home folder, stored files, and helpers for the database."""
