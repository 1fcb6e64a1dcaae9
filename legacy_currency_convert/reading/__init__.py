"""Pure readers of the files and replies that hold exchange rates, and of the cells in them."""
