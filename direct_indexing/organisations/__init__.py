"""One identity for each organisation, whatever references and names the data gives it.

`claims` reads what a record says of organisations, `joining` decides which keys are one, and `directory` holds the
result for the whole index. Only `directory` uses the database.
"""
