"""The winning rule as a diagnostic, the hover, `fpf check`, `fpf rules`, `score` and `list`."""
