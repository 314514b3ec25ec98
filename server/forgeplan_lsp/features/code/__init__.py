"""The decisions that govern source files: `decisions` and `drift`."""
