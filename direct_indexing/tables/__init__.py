"""Flat tables with one row for each element of the Standard, for downloads and for snapshots of the whole index."""
