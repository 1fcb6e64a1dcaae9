"""Checks an IATI file as the official Validator does. `engine.validate` is the way in."""
