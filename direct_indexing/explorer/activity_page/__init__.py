"""The page of one activity: its description, money, partners, results and source."""
