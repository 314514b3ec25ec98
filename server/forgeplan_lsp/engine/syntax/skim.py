"""Finds the ids, slugs and link targets in frontmatter, much faster than a full parse.

Only simple YAML, such as Forgeplan writes, is supported. Any other file needs the full parser.
"""

import re

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.frontmatter import locate_frontmatter, slug_in_second_block
from forgeplan_lsp.engine.syntax.misspelled_keys import SCORING_KEYS
from forgeplan_lsp.engine.syntax.records import Problem
from forgeplan_lsp.engine.syntax.spelling import find_intended
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.vocabulary import name_key

# Searched for on its own, because each copy of this class in a pattern is slow to compile.
_NOT_TEXT = regex(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_BARE = r"\w(?:[^:#\n]++|:(?=[^ \n])|(?<! )#)*+"
_QUOTED = r"""'(?:[^'\n]++|'')*+'|"[^"\\\n]*+\""""
_WORDS = r"\[(?:\w[\w.-]*+(?:, \w[\w.-]*+)*+)?\]"
_VALUE = rf"(?:{_BARE}|{_QUOTED}|{_WORDS})\n"
_KEY = r"[a-z_]{1,64}+:"
_LISTS = "|".join(
    rf"(?:{indent}- (?:{_KEY} {_VALUE}(?:{indent}  {_KEY} {_VALUE})*+|{_VALUE}))++" for indent in ("", "  ")
)
_PLAIN_FRONTMATTER = regex(rf"(?:(?!id:\n|slug:\n){_KEY}(?: {_VALUE}|\n(?:{_LISTS})?))++")
_NAMING_LINE = regex(r"\n( *+-? *+)(id|slug|target): (.*)")
_TOP_LEVEL_KEY = regex(r"\n([a-z_]++):")
_PLAIN_NAME = regex(r"""(['"]?)(?!null\b)([a-z0-9][a-z0-9@_.-]*+)\1""", re.IGNORECASE | re.ASCII)


def skim(raw: bytes) -> set[str] | None:
    """Return the normalized id, slug and link targets, or None if the file needs a full parse.

    A file for which this returns a set is always an artifact.
    """
    try:
        text = Text(raw.decode())
    except UnicodeDecodeError:
        return None
    located = locate_frontmatter(text)
    if len(raw) > limits.FILE_BYTES or isinstance(located, Problem):
        return None
    (start, end), body_start = located
    if _NOT_TEXT.search(text.value, start, end) or not _PLAIN_FRONTMATTER.fullmatch(text.value, start, end):
        return None
    if any(find_intended(key, SCORING_KEYS) for key in _TOP_LEVEL_KEY.findall(text.value, start - 1, end)):
        return None  # a misspelled key adds a warning to every score
    keys, has_id = set(), False
    for indent, field, written in _NAMING_LINE.findall(text.value, start - 1, end):
        name = _PLAIN_NAME.fullmatch(written)
        if name is None:
            return None
        keys.add(name_key(name[2]))
        has_id |= (indent, field) == ("", "id")
    if slug := slug_in_second_block(text, body_start):
        keys.add(name_key(slug))
    return keys if has_id else None
