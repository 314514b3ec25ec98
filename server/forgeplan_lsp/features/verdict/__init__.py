"""The winning rule as a diagnostic, the hover, `fpf check`, `fpf rules` and `list`."""
