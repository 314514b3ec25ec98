"""Checks whether an artifact is ready, and activates it."""
