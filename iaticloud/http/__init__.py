"""HTTP as every app needs it: sessions and their errors, downloads, and bearer tokens."""
