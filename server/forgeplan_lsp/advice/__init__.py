"""Explains scores, and suggests the steps that would raise them."""
