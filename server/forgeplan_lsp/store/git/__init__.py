"""Reads commits and history from git."""
