"""Plans the import of plain ADRs."""
