"""The ledger, for operators. Every change to the index goes through a task."""

from direct_indexing.admin import codelists, datasets, operator_lists, problems, publishers

__all__ = ["codelists", "datasets", "operator_lists", "problems", "publishers"]
