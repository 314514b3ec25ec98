"""The diagnostics that belong to no other feature, and the registry of all of them."""
