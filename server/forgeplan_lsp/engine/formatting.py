"""Formats text, lists and numbers for messages."""

import re
from collections.abc import Iterable

from forgeplan_lsp.engine.regex import regex

# Controls, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = regex(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Escape only what could start markup, so that the text stays readable in editors that show raw Markdown.
_MARKUP = regex(
    r"[\\`*\[\]~|$@]|<(?![ =])|&(?=[#\w])|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[#>+=-]|(?<=^\d)[.)]",
    re.IGNORECASE,
)


def escape_markdown(line: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", line)


def printable(text: str) -> str:
    """Return the text on one line, with control and text-direction characters escaped."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text)


def clip(text: str, width: int = 80) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def clip_around(line: str, offset: int, width: int) -> str:
    """Return the part of a line that surrounds an offset, with an ellipsis wherever it is cut."""
    start = max(0, min(offset - width // 2, len(line) - width))
    end = start + width
    return "…" * (start > 0) + line[start:end].strip() + "…" * (end < len(line))


def quote(text: str) -> str:
    """Put user text in quotes for a message, shortened and made printable."""
    return f"'{printable(clip(text))}'"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listing(names: Iterable[str], most: int = 5, separator: str = ", ") -> str:
    """Join the first names and count the rest, as in "A, B and 3 more"."""
    items = list(names)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return separator.join(items[:most]) + rest


def decimal(value: float, beside: float | None = None) -> str:
    """Format with two decimals, or with more if the value would otherwise look equal to `beside`."""
    places = 2
    while places < 9 and beside not in (None, value) and f"{value:.{places}f}" == f"{beside:.{places}f}":
        places += 1
    return f"{value:.{places}f}"


def exact(value: float) -> str:
    """Format a score or threshold with two to nine decimals, as many as it needs."""
    whole, _, fraction = f"{value:.9f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
