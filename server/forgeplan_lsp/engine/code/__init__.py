"""References between artifacts and source files."""
