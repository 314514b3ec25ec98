"""config.yaml, rule conditions and verdicts."""
