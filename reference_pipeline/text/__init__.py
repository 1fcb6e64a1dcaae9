"""Pure helpers that parsing, resolving and the catalogue share: markup, LaTeX, plain words and identifiers."""
