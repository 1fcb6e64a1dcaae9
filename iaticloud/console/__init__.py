"""What commands have in common: their base classes, and tables and progress bars for the terminal."""
