"""Explains scores, and suggests the steps that raise them: `next` and `forecast`."""
