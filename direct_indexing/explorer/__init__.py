"""The web pages: a package for each page, and `shared` for what several use. They read `totals` and `search`."""
