"""Runs pyromark, and gives its results in character offsets. pyromark itself counts UTF-8 bytes."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

# The extensions that GitHub renders.
OPTIONS = (
    Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_MATH
)


class Element(NamedTuple):
    name: str  # pyromark's name for it, such as `Heading` or `Text`
    start: int
    end: int
    detail: Any  # what pyromark says about it, such as a heading's level


def parse_elements(text: str, start: int, names: Container[str] | None = None) -> list[Element]:
    """Returns the elements of the text from `start` on, each before its children. `names` selects some."""
    source = encode_for_parser(text[start:])
    found = []
    event: Any
    skips_text = names is not None and "Text" not in names
    with surviving_a_panic():
        for event, place in pyromark.events_with_range(source.decode(), options=OPTIONS):
            if "End" in event or (skips_text and "Text" in event):  # most events, so tested first
                continue
            tag = event if isinstance(event, str) else event.get("Start", event)
            if isinstance(tag, str):
                name, detail = tag, None
            else:
                [(name, detail)] = tag.items()
            if names is None or name in names:
                found.append((name, place["start"], place["end"], detail))
    return _in_characters(found, source, start)


def parse_definitions(text: str, start: int) -> list[Element]:
    """Returns the link reference definitions, each with its URL. A repeated label is left out."""
    source = encode_for_parser(text[start:])
    found = []
    with surviving_a_panic():
        for definition in pyromark.reference_definitions(source.decode(), options=OPTIONS).values():
            place = definition["span"]
            found.append(("Definition", place["start"], place["end"], definition["dest"]))
    return _in_characters(found, source, start)


def encode_for_parser(text: str) -> bytes:
    """A lone surrogate, which an editor can send, becomes one `?`."""
    return text.encode(errors="replace")


@contextmanager
def surviving_a_panic() -> Iterator[None]:
    """Keeps what was parsed before a fault in the parser. The rest of the text then counts as prose."""
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # PyO3 does not export the class
            raise


def _in_characters(elements: list[tuple[str, int, int, Any]], source: bytes, start: int) -> list[Element]:
    cuts = sorted([0, *(first for _, first, _, _ in elements), *(last for _, _, last, _ in elements)])
    lengths = [len(source[first:last].decode()) for first, last in pairwise(cuts)]
    offsets = dict(zip(cuts, accumulate(lengths, initial=start), strict=True))
    return [Element(name, offsets[first], offsets[last], detail) for name, first, last, detail in elements]
