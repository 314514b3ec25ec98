"""The static site that the command `report` writes."""
