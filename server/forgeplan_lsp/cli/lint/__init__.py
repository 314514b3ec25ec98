"""The command lint: what it selects, and its formats."""
