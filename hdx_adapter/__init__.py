"""Publishes datasets of the Humanitarian Data Exchange (HDX): in the `hdx` core, and to the Control Tower gateway."""
