"""Prints text so that a CI runner cannot take it for a command, whatever the repository contains."""

import json
import sys

from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.engine.regex import regex

# Anywhere in a line: GitHub's ##[error], Azure's ##vso[task.complete] and ##teamcity[message].
_BRACKET_COMMAND = regex(r"(##[A-Za-z]*+)\[")
# After any indentation: GitHub's ::error::.
_COLON_COMMAND = regex(r"^(\s*+)::")


def escape_ci_commands(line: str) -> str:
    """Disables each CI command with a backslash. An invisible character would be ignored by runners."""
    return _COLON_COMMAND.sub(r"\1\\::", _BRACKET_COMMAND.sub(r"\1\\[", line))


def print_json(value: object) -> None:
    """Prints JSON with CI commands escaped. The parsed value is unchanged."""
    print(_BRACKET_COMMAND.sub(r"\1\\u005b", json.dumps(value, indent=2)))


def note(text: str) -> None:
    print(escape_ci_commands(printable(text)), file=sys.stderr)
