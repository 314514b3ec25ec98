"""Editor features: a workspace and a place in, plain records out."""
