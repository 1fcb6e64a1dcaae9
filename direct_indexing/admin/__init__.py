"""The ledger, for operators. Every change to the index goes through a task."""

from direct_indexing.admin import codelists, datasets, operator_lists, organisations, problems, publishers, push

__all__ = ["codelists", "datasets", "operator_lists", "organisations", "problems", "publishers", "push"]
