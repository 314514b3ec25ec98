"""The output formats of `lint`. `--format NAME` calls `write` in the module NAME."""
