"""Artifacts, trust, rules and phases. Nothing here touches the disk, the clock or a protocol."""
