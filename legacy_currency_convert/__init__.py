"""Monthly exchange rates: reading, storing and correcting them, and converting amounts with them."""
