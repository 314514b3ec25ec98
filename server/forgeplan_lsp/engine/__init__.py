"""Artifacts, scores, rules and phases. This package does not use the disk, the clock or a protocol."""
