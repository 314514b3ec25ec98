"""Editor features. Each takes a workspace and a position, and returns plain data."""
