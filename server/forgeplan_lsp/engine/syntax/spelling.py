"""Detects misspelled names."""

from functools import lru_cache

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.records import File, Fix
from forgeplan_lsp.engine.syntax.text import Edit, Span
from forgeplan_lsp.engine.vocabulary import find_nearest, normalize_word

_MIN_SIMILARITY = 0.8
_LONG_NAME = 9  # in a name with at least this many letters, two may be missing or extra
_COMPOUND_SCALAR = regex(r"^[&*!|>]|\n")
_OTHER_WORDS = ("audio",)


@lru_cache(maxsize=1024)
def find_intended(written: str, names: tuple[str, ...]) -> str | None:
    """The name that `written` is a misspelling of. None if it is correct, or not close to any name."""
    if normalize_word(written) in (*names, *_OTHER_WORDS):
        return None
    typed = normalize_word(written).replace("_", "")
    for name in names:
        letters = name.replace("_", "")
        if abs(len(typed) - len(letters)) > (2 if len(letters) >= _LONG_NAME else 1):
            continue
        if 2 * sum(letter in letters for letter in typed) < _MIN_SIMILARITY * (len(typed) + len(letters)) - 1:
            continue  # too few letters in common, which is much faster to find out than the similarity
        is_shuffled = typed[:1] == letters[0] and sorted(typed) == sorted(letters)
        if is_shuffled or find_nearest(typed, [letters], cutoff=_MIN_SIMILARITY):
            return name
    return None


def plan_respelling(file: File, span: Span, name: str) -> Fix:
    return Fix(f"Change to '{name}'", plan_edit(file, Edit(span, name)))


def plan_respellings(file: File, span: Span, name: str | None) -> tuple[Fix, ...]:
    """The fix for a YAML scalar, if there is a suggestion. An anchor, alias or block is left alone."""
    is_simple = span.start < span.end and not _COMPOUND_SCALAR.search(file.text[span])
    return (plan_respelling(file, span, name),) if name and is_simple else ()
