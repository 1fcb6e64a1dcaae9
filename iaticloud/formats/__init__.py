"""How Django writes dates in pages, by language."""
