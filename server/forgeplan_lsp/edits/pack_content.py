"""Tells whether an evidence pack says what was measured and what came out."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from forgeplan_lsp.edits.templates import authored_text
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.syntax.field_statements import statements
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import LETTER, RELATIONS, STANDARD_ID, STATUSES, UNSPACED_SCRIPTS
from forgeplan_lsp.engine.workspace import Workspace

_WORD = re.compile(rf"{LETTER}++|[{UNSPACED_SCRIPTS}]{{1,2}}")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[0-9:.+Z-]++)?")
_SLOT = re.compile(r'\{[^\W\d][^{}"]*+\}')
# The header that `forgeplan get` prints, which is often saved with the body.
_PRINTED_HEADER = re.compile(r"^ID: .*+\n(?:[A-Z]\w++: .*+\n)++", re.MULTILINE)
_NOT_A_RESULT = re.compile(r"[\W_]*+(?:(?:todo|tbd|fixme)\b|(?:author|owner)[*_ ]*+[:|])", re.IGNORECASE)
_BOOKKEEPING_SECTION = re.compile(
    r"#+\s++(?:supersession|deprecation|(?:renewal|failed checks) \(.*|follows up|related(?: artifacts)?)",
    re.IGNORECASE,
)
# A line with only these words is a row of the tables in Forgeplan's template, or a placeholder.
_FORM_TEXT = (
    "field value status created updated date valid until target artifact relation yyyy mm dd adr id nnn "
    "type verdict cl решение которое подтверждаем опровергаем n a none"
)
_FORM_WORDS = frozenset(_WORD.findall(" ".join([_FORM_TEXT, *STATUSES, *RELATIONS])))
_MIN_WORDS = 3
_COMMON_PHRASE_WORDS = 6  # two honest packs can both say "cargo test: all 40 tests passed"
_MIN_EXCERPT_WORDS = 20
_WORDS_SAMPLED = 20


def has_content(workspace: Workspace, pack: Artifact) -> bool:
    """Whether the pack has text of its own, besides its fields, title and template text."""
    return is_statement(_content(workspace, pack))


def is_statement(words: Collection[str]) -> bool:
    """Whether there are enough words to state a result. "40 passed" is enough, and "looks good" is not."""
    return len(words) >= _MIN_WORDS or (len(words) == _MIN_WORDS - 1 and _has_number(words))


def words_in(text: str) -> list[str]:
    """Returns the words and numbers in lower case, without markup and artifact ids."""
    return _WORD.findall(STANDARD_ID.sub(" ", text).casefold())


def originals_of(workspace: Workspace, pack: Artifact, others: Iterable[Artifact]) -> Iterator[Artifact]:
    """Yields the packs whose text this pack repeats. A repeated test with a new number or date is no copy."""
    words = _content(workspace, pack)
    longest = sorted(set(words), key=lambda word: (-len(word), word))[:_WORDS_SAMPLED]
    for other in others:
        if not (other.is_evidence and _has_most_of(other, longest)):  # much faster than reading its content
            continue
        if not _repeats(words, _content(workspace, other)):
            continue
        is_coincidence = (
            len(words) <= _COMMON_PHRASE_WORDS
            and words_in(pack.title) != words_in(other.title)
            and evidence_fields(pack).verdict == evidence_fields(other).verdict
        )
        if not is_coincidence:
            yield other


def _has_most_of(pack: Artifact, words: list[str]) -> bool:
    text = pack.text.value.casefold()
    return sum(word not in text for word in words) < _MIN_WORDS


def _repeats(words: list[str], original: list[str]) -> bool:
    added, removed = Counter(words) - Counter(original), Counter(original) - Counter(words)
    if removed:
        return len(words) >= _MIN_EXCERPT_WORDS and not added
    return bool(original) and added.total() < _MIN_WORDS and not _has_number(added)


def _has_number(words: Iterable[str]) -> bool:
    return any(character.isdigit() for word in words for character in word)


def _content(workspace: Workspace, pack: Artifact) -> list[str]:
    text = authored_text(workspace, pack, without=_boilerplate(pack))
    title, content = words_in(pack.title), []
    for line in text.split("\n"):
        undated = words_in(_DATE.sub(" ", line))
        if undated != title and not _FORM_WORDS.issuperset(undated) and not _NOT_A_RESULT.match(line):
            content += words_in(line)
    return content


def _boilerplate(pack: Artifact) -> Iterator[Span]:
    """Yields the fields, the unfilled slots, and the sections that only record links or a status."""
    for statement in statements(pack):
        # A remark after the verdict may be the result itself.
        keeps_remark = statement.field == "verdict" or statement.remark == "run-on"
        yield Span(statement.span.start, statement.value_span.end) if keeps_remark else statement.span
    body = pack.markdown
    for pattern in (_SLOT, _PRINTED_HEADER):
        yield from (Span(*found.span()) for found in pattern.finditer(body.prose, pack.body_start))
    headings = [heading.span for heading in body.headings()]
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        if _BOOKKEEPING_SECTION.fullmatch(pack.text[heading]):
            yield Span(heading.end, following.start if following else len(body.text))
