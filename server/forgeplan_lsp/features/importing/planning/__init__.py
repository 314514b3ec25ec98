"""Plans the artifacts for the records, and the links that follow them."""
