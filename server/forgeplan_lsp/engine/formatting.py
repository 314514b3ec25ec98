"""Text, lists and numbers as they appear in messages."""

import re
from collections.abc import Iterable

# Controls, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Only what could start markup, so that editors which show the source stay readable.
_MARKUP = re.compile(
    r"[\\`*\[\]~|$@]|<(?![ =])|&(?=[#\w])|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[#>+=-]|(?<=^\d)[.)]",
    re.IGNORECASE,
)


def as_markdown(line: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", line)


def printable(text: str) -> str:
    """One line that can neither move a terminal's cursor nor reorder what is around it."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text)


def clip(text: str, width: int = 80) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def quote(text: str) -> str:
    return f"'{printable(clip(text))}'"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listing(names: Iterable[str], most: int = 5, separator: str = ", ") -> str:
    items = list(names)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return separator.join(items[:most]) + rest


def decimal(value: float, beside: float | None = None) -> str:
    """Two decimals, or as many as it takes not to look equal to a number that it differs from."""
    places = 2
    while places < 9 and beside not in (None, value) and f"{value:.{places}f}" == f"{beside:.{places}f}":
        places += 1
    return f"{value:.{places}f}"


def exact(value: float) -> str:
    """A score or a threshold in full, with at least two decimals."""
    whole, _, fraction = f"{value:.9f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
