"""Understands plain ADRs: which files are records, and what they say."""
