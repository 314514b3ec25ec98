"""Plans a new id for an artifact, and updates what refers to it."""
