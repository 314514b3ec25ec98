"""Pure functions that plan a Change. Nothing here writes."""
