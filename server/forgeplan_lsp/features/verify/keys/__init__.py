"""`key` checks: reads JSON, YAML and TOML files, and judges one value in them."""
