"""Forgeplan's content checks, under its names."""
