"""The numbered requirements of decisions, and the evidence that mentions or covers them."""
