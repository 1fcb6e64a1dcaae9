"""The `hdx` command."""
