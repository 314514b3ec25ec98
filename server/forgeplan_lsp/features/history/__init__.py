"""How scores changed, commit by commit."""
