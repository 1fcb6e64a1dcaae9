"""Django's home for this app's commands."""
