"""What is at the cursor in YAML that is being typed, and so may not parse."""

import re

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.text import Span, Text

_KEY_LINE = regex(r"([ -]*+)([\w-]++) *+:")


def find_word_at(text: Text, offset: int) -> Span:
    before = re.match(r"[\w-]*", text.value[max(0, offset - 300) : offset][::-1])
    after = re.match(r"[\w-]*", text.value[offset : offset + 300])
    return Span(offset - (before.end() if before else 0), offset + (after.end() if after else 0))


def find_block_parents(text: Text, offset: int) -> list[str]:
    """Returns the parent keys of the line at `offset`, outermost first."""
    before = text.value[text.line_span(offset).start : offset]
    column = len(before) - len(before.lstrip(" -"))
    parents = []
    for number in range(text.line_of(offset) - 1, -1, -1):
        if column == 0:
            break
        found = _KEY_LINE.match(text.value, text.line_starts[number])
        if found and len(found[1]) < column:
            parents.append(found[2].lower())
            column = len(found[1])
    return parents[::-1]
