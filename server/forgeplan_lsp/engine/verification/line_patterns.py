"""The regular expressions of checks. They come from the repository, so the engine runs in linear time."""

from collections.abc import Callable
from functools import lru_cache

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import clip, printable
from forgeplan_lsp.engine.regex import regex

_PIECE = regex(r"\\[pPxuU]\{\w*+\}|\\.|\[\^?(?:\\.|[^\]\\])++\]|\(\?<?[=!]|\{[\d, ]++\}|(?s:.)")
_LINE_BREAKS = {"\n", r"\n", r"\r"}
_NEEDS_BACKTRACKING = regex(r"\(\?<?[=!]|\\[1-9k]")
_BETWEEN_SLASHES = regex(r"/\^.*/[a-z]*|/.*[^\\]\$/[a-z]*|/.+/(?:i|g|gi|gm)")
_CHARACTER_CODE = regex(r"\\[pPxuU]")


@lru_cache(maxsize=64)
def compile_line_pattern(pattern: str) -> Callable[[str], bool]:
    """Returns a test of whether a line has a match. Raises ValueError with the reason."""
    from pydantic_core import SchemaError, SchemaValidator, core_schema  # slow to import

    try:
        schema = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
        return SchemaValidator(schema).isinstance_python
    except SchemaError as error:
        reason = str(error).splitlines()[-1].rpartition("rror: ")[2]
        raise ValueError(printable(clip(reason, 120)).rstrip(".")) from None


def can_name_non_ascii(pattern: str) -> bool:
    return not pattern.isascii() or bool(_CHARACTER_CODE.search(pattern))


def find_pattern_mistake(pattern: str) -> str | None:
    if len(pattern) > limits.REGEX_CHARS:
        return f"A regular expression can have at most {limits.REGEX_CHARS:,} characters. Split it."
    pieces = _PIECE.findall(pattern)
    if _LINE_BREAKS.intersection(pieces):
        return "A pattern is tried on each line, so it never sees a line break. Use `$`, or plain text."
    if not pattern.replace("\t", " ").isprintable():
        return "The pattern has an invisible character, such as a no-break space. Type it again."
    if any(map(_NEEDS_BACKTRACKING.fullmatch, pieces)):
        return (
            "Lookahead, lookbehind and backreferences are not supported, because they can take "
            "exponential time. Match the text itself, or write two checks."
        )
    if _BETWEEN_SLASHES.fullmatch(pattern):
        return "Write the pattern without slashes around it. `(?i)` ignores case, and `[/]` is a slash."
    if _has_grep_choices(pieces):
        return r"`\|` means 'or' only in grep. Write `|` for 'or', or `[|]` for a bar."
    if _count_written_out(pieces) > limits.REGEX_CHARS:
        return f"The pattern repeats to more than {limits.REGEX_CHARS:,} characters. Use `+` or `*`."
    try:
        matches = compile_line_pattern(pattern)
    except ValueError as error:
        return f"This is not a valid regular expression: {error}. A backslash makes a symbol literal."
    if matches(""):
        return "This pattern matches empty text, so it tests nothing. Look for a stray `|`, `*` or `?`."
    return None


def _has_grep_choices(pieces: list[str]) -> bool:
    """Whether grep would read the pattern as alternatives that each test something."""
    choices = "".join("\n" if piece == r"\|" else piece for piece in pieces).split("\n")
    return len(choices) > 1 and "|" not in pieces and all(choice.strip("^$") for choice in choices)


def _count_written_out(pieces: list[str]) -> int:
    """The size with each `{n}` written out. At worst, matching takes this many steps for each character."""
    groups, last = [0], 0
    for piece in pieces:
        if piece == "(":
            groups.append(0)
        elif piece.startswith("{") and (counts := piece[1:-1].replace(",", " ").split()):
            groups[-1] += last * (max(1, *map(int, counts)) - 1)
            last *= max(1, *map(int, counts))
        else:
            last = groups.pop() if piece == ")" and groups[1:] else 1
            groups[-1] += last
    return sum(groups)
