"""Makes every search of an IATI core read from one published state of the index."""

from direct_indexing.ledger.consistent_reads import search_one_state
from direct_indexing.ledger.index_state import CORES

SEARCH_GUARDS = [(core, search_one_state) for core in CORES]
