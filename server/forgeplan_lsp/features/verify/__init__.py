"""Checks evidence against test reports and source files, and records the results."""
