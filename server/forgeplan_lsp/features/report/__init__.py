"""The static site that `report` writes."""
