"""Forgeplan's content checks, with the names that Forgeplan uses."""
