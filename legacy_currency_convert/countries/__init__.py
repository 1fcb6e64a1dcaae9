"""Each country's currency and fiscal year: the built-in defaults, and operators' edits of them."""
