"""HDX and the Control Tower gateway: how to name what we want from them, call them and read their replies."""
