"""Limits on patterns and `key` checks. They are documented in docs/limits.md."""

REGEX_CHARS = 1000  # also with each `{n}` written out
PARSED_FILE_BYTES = 1024 * 1024
PARSED_BYTES = 16 * 1024 * 1024  # for one check
ALIAS_VALUES = 100_000
TOML_LINE_DOTS = 500
