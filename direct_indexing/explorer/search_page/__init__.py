"""The front page: a search and its filters, with the total, its charts and the activities behind it."""
