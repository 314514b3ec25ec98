"""Tells whether an evidence pack says what was measured and what came out."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from forgeplan_lsp.edits.templates import authored_text
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import evidence_fields
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import LETTER, RELATIONS, STANDARD_ID, STATUSES, UNSPACED_SCRIPTS
from forgeplan_lsp.engine.workspace import Workspace

HOW_TO_STATE_A_RESULT = (
    "Write what was measured and what came out. A plan, a TODO or a reference to another pack does not count."
)

_WORD = regex(rf"{LETTER}++|[{UNSPACED_SCRIPTS}]{{1,2}}")
_DATE = regex(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[0-9:.+Z-]++)?")
_SLOT = regex(r'\{[^\W\d][^{}"]*+\}')
# The header that `forgeplan get` prints, which is often saved with the body.
_PRINTED_HEADER = regex(r"^ID: .*+\n(?:[A-Z]\w++: .*+\n)++", re.MULTILINE)
_NOT_A_RESULT = regex(r"[\W_]*+(?:(?:todo|tbd|fixme)\b|(?:author|owner)[*_ ]*+[:|])", re.IGNORECASE)
_SENTENCE_END = regex(r"(?<=[.!?;])\s++")
_MEASURE = r"(?:re-?)?(?:run|test|measur|check|verif|execut|benchmark|record|fill)\w*+"
# A sentence that says the result is still to come, or is somewhere else.
_DEFERRAL = regex(
    rf"""
      ^ [\W_]*+ (?: see | same\ as | pending | planned | untested | waiting\ (?:for|on) | not\ {_MEASURE} ) \b
    | (?: \bnot | n['\u2019]t ) \ yet\ (?:been\ )? {_MEASURE}
    | (?: \bnot | n['\u2019]t ) \ (?:been\ )? {_MEASURE} (?:\ \w++){{0,3}} \ yet \b
    | (?: \b (?: will | to\ be | (?:plan|going|needs?)\ to ) | ['\u2019]ll ) \ (?:be\ )? {_MEASURE}
    | \b (?: no\ results?\ yet | results?\ (?:is\ |are\ )?(?:pending|to\ follow) | todo: | tbd ) (?!\w)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OUTCOMES = frozenset({"passed", "failed", "succeeded", "crashed"})
_NEGATIONS = frozenset({"no", "not", "never", "none", "t", "не", "нет"})  # "t" ends "didn't"
_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve "
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_DIGITS = {word: str(value) for value, word in enumerate(_SMALL_NUMBERS.split())} | {
    word: f"{value}0" for value, word in enumerate(_TENS.split(), 2)
}
_BOOKKEEPING_SECTION = regex(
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
    """Whether the pack has text of its own, besides its fields, title, template text and plans."""
    return is_statement(_content(workspace, pack))


def first_line(workspace: Workspace, pack: Artifact) -> str:
    """Returns the first line of the pack's own text, or "" if it has none."""
    return next(_content_lines(workspace, pack), "")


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
        if not _repeats(pack, words, other, _content(workspace, other)):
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


def _repeats(pack: Artifact, words: list[str], original: Artifact, original_words: list[str]) -> bool:
    """Whether the pack has nearly the same words as the original, and the same outcome."""
    new, old = (Counter(_DIGITS.get(word, word) for word in side) for side in (words, original_words))
    added, removed = new - old, old - new
    if not added and len(words) >= _MIN_EXCERPT_WORDS:
        return True
    if not old or max(added.total(), removed.total()) >= _MIN_WORDS:
        return False
    if _has_number(added) or not _NEGATIONS.isdisjoint(added + removed):
        return False
    if not removed:
        return True
    has_other_verdict = evidence_fields(pack).verdict != evidence_fields(original).verdict
    has_other_outcome = has_other_verdict or not _OUTCOMES.isdisjoint(added)
    has_other_subject = not added.keys().isdisjoint(words_in(pack.title))  # "iOS" in place of "Android"
    return len(words) > _COMMON_PHRASE_WORDS and not (has_other_outcome or has_other_subject)


def _has_number(words: Iterable[str]) -> bool:
    return any(character.isdigit() for word in words for character in word)


def _content(workspace: Workspace, pack: Artifact) -> list[str]:
    return [word for line in _content_lines(workspace, pack) for word in words_in(line)]


def _content_lines(workspace: Workspace, pack: Artifact) -> Iterator[str]:
    title = words_in(pack.title)
    for line in authored_text(workspace, pack, without=_boilerplate(pack)).split("\n"):
        undated = words_in(_DATE.sub(" ", line))
        if undated == title or _FORM_WORDS.issuperset(undated) or _NOT_A_RESULT.match(line):
            continue
        if sentences := [sentence for sentence in _SENTENCE_END.split(line) if not _defers(sentence)]:
            yield " ".join(sentences)


def _defers(sentence: str) -> bool:
    """Whether the sentence only promises a result. "40 ms here, and we will test iOS" also states one."""
    deferral = _DEFERRAL.search(sentence)
    if deferral is None:
        return False
    before = words_in(sentence[: deferral.start()])
    return _OUTCOMES.isdisjoint(words_in(sentence)) and not _has_number(before)


def _boilerplate(pack: Artifact) -> Iterator[Span]:
    """Yields the fields, the unfilled slots, and the sections that only record links or a status."""
    for statement in evidence_fields(pack).statements:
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
