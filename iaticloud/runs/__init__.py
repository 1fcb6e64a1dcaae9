"""Long jobs: their records, locks and progress, the pools that do their steps, and cancelling."""
