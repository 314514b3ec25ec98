"""How artifacts and source files name one another."""
