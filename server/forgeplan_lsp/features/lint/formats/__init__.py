"""The output formats of `lint`."""
