"""Parsers. Each returns what it could read, and a list of problems with their locations."""
