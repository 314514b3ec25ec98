"""Limits on the size of input. They are documented in docs/limits.md."""

FILE_BYTES = 1024 * 1024  # also Forgeplan's limit for a state file
FRONTMATTER_CHARS = 512 * 1024
YAML_DEPTH = 64
ALIAS_CHARS = 100_000
REPAIRED_CHARS = 12_000  # of the excerpt on which repairs of a YAML error are tried
REPAIRED_LINES = 24
RULES = 500
REASON_BYTES = 4096
BODY_CHARS = 100_000
GOAL_WORDS = 2000
PLAN_STEPS = 25
SCORED_PER_LABEL = 200  # artifacts, to describe the effect of a code action or a completion
TITLE_CHARS = 200  # its slug must fit in a file name
ID_CHARS = 40
PROBLEMS_PER_FILE = 200
PATTERN_CHARS = 300
PATTERN_STARS = 10
PATTERN_CHOICES = 200
PATTERNS = 500
CHECKED_FILES = 10_000  # for one check that searches for text
CHECKED_FILE_BYTES = 8 * 1024 * 1024
CHECKED_BYTES = 256 * 1024 * 1024  # for one check
REPORT_BYTES = 256 * 1024 * 1024  # for all test reports together
REPORT_TESTS = 1_000_000  # likewise
REPORT_DEPTH = 64
