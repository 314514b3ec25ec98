"""The command `search`: artifacts ranked by how well their text fits a query."""
