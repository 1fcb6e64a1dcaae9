"""What a publishing tool can do with a token: push a file, drop it, or preview it as a draft."""
