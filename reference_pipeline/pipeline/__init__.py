"""Takes source files through parsing and resolving, keeps each run's results, and reports on them."""
