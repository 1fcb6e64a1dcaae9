"""The commands that belong to no one app. Each module is the command of its name."""
