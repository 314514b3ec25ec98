"""The advisory phase: its code action, `phase show` and `phase advance`."""
