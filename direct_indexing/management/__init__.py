"""The IATI commands. Each reads its arguments, calls a job or a query, and prints the result."""
