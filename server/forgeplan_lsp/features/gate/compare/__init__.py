"""Compares two workspaces: what differs, and which difference moved each score. Start at `comparison.py`."""
