"""Functions that plan a Change. They do not write any files."""
