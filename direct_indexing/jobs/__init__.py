"""The work that commands, tasks and the admin start. Each job holds the ledger's lock, loads files and publishes."""
