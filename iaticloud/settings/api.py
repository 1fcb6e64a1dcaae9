"""Settings of the public API."""
