"""What the IATI Standard and the OECD DAC lay down: the tree of elements, the codes, and when identifiers match."""
