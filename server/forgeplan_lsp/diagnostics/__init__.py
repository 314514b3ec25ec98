"""Diagnostics. Each module has the codes, detection and fixes of one family. registry.py lists them."""
