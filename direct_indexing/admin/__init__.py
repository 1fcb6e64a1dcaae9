"""The ledger, for operators. These pages only read it: every change goes through a task."""

from direct_indexing.admin import codelists, datasets, problems, publishers

__all__ = ["codelists", "datasets", "problems", "publishers"]
