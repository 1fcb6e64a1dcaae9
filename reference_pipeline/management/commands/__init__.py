"""The `references` command."""
