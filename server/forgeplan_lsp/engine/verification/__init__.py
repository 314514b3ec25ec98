"""The `checks` of evidence packs, as they are written. features/verify evaluates them."""
