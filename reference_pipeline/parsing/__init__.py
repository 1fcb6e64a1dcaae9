"""Turns a source file, in text, TeX, HTML or a publisher's XML, into citing papers and their references. Pure."""
