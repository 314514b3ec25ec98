"""Each file holds one family's codes, detection and fixes. registry.py lists the families."""
