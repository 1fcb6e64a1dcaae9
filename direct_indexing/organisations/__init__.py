"""One identity for each organisation, whatever references and names the data gives it.

`claims` reads what a record says of organisations, and `evidence` gathers that from all files. `naming` weighs the
names, with the help of `names`, and `joining` decides which keys are one, with the help of `register`. `directory`
stores the result and answers from it, and is the only one that uses the database.
"""
