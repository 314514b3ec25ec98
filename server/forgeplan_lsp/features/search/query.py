"""Turns any text into an FTS5 query. Each term is quoted, so nothing in the text is an operator."""

from collections.abc import Iterator
from itertools import pairwise
from unicodedata import normalize

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.vocabulary import LETTER, UNSPACED_SCRIPTS, name_key

WORD_BREAK = "\x1f"
_UNSPACED_RUN = regex(rf"[{UNSPACED_SCRIPTS}]++")
# A word, or a name such as `PRD-18`, `r_eff` or `src/store.rs`.
_NAME = regex(rf"{LETTER}++(?:[-‑_./:'’\\]++{LETTER}++)*+")
_WORD = regex(rf"{LETTER}++")
_ID = regex(r"[a-z]++-[0-9]++")
_SHORTEST_STEM = 4
_LONGEST_ENDING = 2
# In a workspace that mixes languages these are rare enough to outrank the subject of a question.
_FILLER = regex(
    r"a|about|an|and|are|as|at|be|by|can|did|do|does|for|from|how|i|in|is|it|not|of|on|or|our|should|that"
    r"|the|this|to|was|we|what|when|where|which|who|why|with"
    r"|в|где|для|зачем|и|из|или|как|когда|ли|мы|на|не|о|по|почему|с|что|это"
)


def prepare_text(text: str) -> str:
    """Makes a word of each character of a script that has no spaces. Only WORD_BREAK is inserted."""
    text = text.replace(WORD_BREAK, " ").replace("ё", "е").replace("Ё", "Е")
    return _UNSPACED_RUN.sub(lambda run: WORD_BREAK.join(["", *run[0], ""]), text)


def list_names(query: str) -> list[str]:
    """The words and names of a query, without filler words unless it has nothing else."""
    names = [name.replace("‑", "-") for name in _NAME.findall(_normalize(query))]
    return [name for name in names if not _FILLER.fullmatch(name)] or names


def build_expression(query: str) -> str:
    """Any term may match, so more words never find less. Empty if the query has no word."""
    names = list_names(query)
    terms = [term for name in names for term in _list_terms(name)]
    terms += (_quote(f"{first} {second}") for first, second in pairwise(names))
    for run in _UNSPACED_RUN.findall(_normalize(query)):
        terms += map(_quote, [run, *map("".join, pairwise(run))])
    return " OR ".join(dict.fromkeys(terms))


def _normalize(query: str) -> str:
    return normalize("NFC", query[: limits.QUERY_CHARS]).lower()


def _list_terms(name: str) -> Iterator[str]:
    yield _quote(name)
    if _ID.fullmatch(name):
        yield _quote(name_key(name))
        return
    for word in _WORD.findall(name):
        if word.isascii() or len(word) < _SHORTEST_STEM:
            yield _quote(word)
        else:  # FTS5 knows only English endings
            yield _quote(word[: max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)]) + "*"


def _quote(phrase: str) -> str:
    return f'"{prepare_text(phrase)}"'
