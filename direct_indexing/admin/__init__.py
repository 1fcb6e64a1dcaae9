"""The ledger, for operators. Every change to the index goes through a task."""

from direct_indexing.admin import codelists, datasets, problems, publishers, standing

__all__ = ["codelists", "datasets", "problems", "publishers", "standing"]
