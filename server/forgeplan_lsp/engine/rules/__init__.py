"""config.yaml, conditions, and the verdicts that they give."""
