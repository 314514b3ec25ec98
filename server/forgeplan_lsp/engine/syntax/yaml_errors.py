"""Gives a YAML syntax error a plain message, at the place that the parser names."""

import yaml

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Text

TOO_DEEP = f"Nesting exceeds the limit of {limits.YAML_DEPTH} levels."
NO_COLON = "Put a colon and a space after the key."
# What the parser was reading when it stopped. These are marked where they start.
_UNFINISHED = {
    "while scanning a quoted scalar": "The quote here is never closed.",
    "while scanning a simple key": NO_COLON,
    "while parsing a flow sequence": "The [ here is never closed, or a comma is missing.",
    "while parsing a flow mapping": "The { here is never closed, or a comma or colon is missing.",
}
_CAUSES = (
    (regex(r"<{7}|={7}|>{7}"), "This is a merge conflict marker: resolve the conflict."),
    (regex(r" *```"), "This is a Markdown code fence: delete the line."),
    (regex(r" *\t"), "Indent with spaces: YAML does not allow tabs here."),
    (regex(r"[ -]*+[\w-]*+:?\xa0"), "This line has a no-break space: replace it with a normal space."),
    (regex(r"(.*\W)?op: ++>=([\s,}]|$)"), "A value that starts with > needs quotes. Write `op: ge` for >=."),
    (regex(r"(.*\W)?op: ++>([\s,}]|$)"), "A value that starts with > needs quotes. Write `op: gt` for >."),
    (regex(r"[ -]*+[\w-]++: ++(?![\"'{\[]).*: "), "The value contains ': ', so it needs quotes."),
    (regex(r"[ -]*+[\w-]++: ++[>@`%]"), "The value starts with a special character, so it needs quotes."),
)
_UNEXPECTED = "This line does not fit the lines above. Check their indentation, colons, quotes and brackets."


class YamlError(Exception):
    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


def explain_error(error: yaml.MarkedYAMLError, source: str) -> YamlError:
    text = Text(source)
    place = error.problem_mark.index if error.problem_mark else 0
    if "nesting depth" in str(error.problem):  # the parser looks ahead, so it can reach its own limit first
        return YamlError(TOO_DEEP, place)
    message = _UNEXPECTED
    if "escape" in str(error.problem):
        message = "In double quotes, a backslash starts an escape. Use single quotes."
    elif error.context in _UNFINISHED and error.context_mark:
        message, place = _UNFINISHED[error.context], error.context_mark.index
    place = min(place, len(text.value.rstrip()))
    line = text[text.line_span(place)]
    return YamlError(next((cause for pattern, cause in _CAUSES if pattern.match(line)), message), place)
