"""Finds, reads, locks and writes the files of a workspace."""
