"""/api/v2/chain: the activities that fund an activity and that it funds, link by link. It reads the ledger alone."""
