"""Patterns whose only wildcard is `*`, and an index that avoids trying each pattern on each test."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from forgeplan_lsp.engine.regex import regex

# A word in a pattern is always part of a word in the text that it matches.
_WORD = regex(r"[0-9]+|[A-Z]{2,}|[^\W0-9A-Z_]+")


class Wildcard:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._parts = pattern.split("*")

    def matches(self, text: str) -> bool:
        """Never backtracks, however many stars the pattern has."""
        if len(self._parts) == 1:
            return text == self.pattern
        first, *middle, last = self._parts
        position, end = len(first), len(text) - len(last)
        if position > end or not text.startswith(first) or not text.endswith(last):
            return False
        for part in middle:
            found = text.find(part, position, end)
            if found < 0:
                return False
            position = found + len(part)
        return True


class WordIndex:
    def __init__(self, texts: Iterable[str]) -> None:
        self._positions: defaultdict[str, list[int]] = defaultdict(list)
        self._count = 0
        for position, text in enumerate(texts):
            self._count += 1
            for word in set(_WORD.findall(text)):
                self._positions[word].append(position)
        self._vocabulary = "\n".join(("", *self._positions, ""))
        self._found: dict[str, set[int]] = {}

    def candidates(self, wildcard: Wildcard) -> Iterable[int]:
        """The positions of the texts that contain all the pattern's words. They include every match."""
        rarest_first = sorted(map(self._positions_of, _fragments(wildcard.pattern)), key=len)
        return set.intersection(*rarest_first) if rarest_first else range(self._count)

    def _positions_of(self, fragment: str) -> set[int]:
        if fragment not in self._found:
            position_lists = (self._positions.get(word, ()) for word in self._words_with(fragment))
            self._found[fragment] = set(chain.from_iterable(position_lists))
        return self._found[fragment]

    def _words_with(self, fragment: str) -> Iterator[str]:
        if fragment[0] == fragment[-1] == "\n":
            yield fragment.strip()
            return
        vocabulary, end = self._vocabulary, 0
        while (found := vocabulary.find(fragment, end)) >= 0:
            start, end = vocabulary.rfind("\n", 0, found + 1) + 1, vocabulary.find("\n", found + 1)
            yield vocabulary[start:end]


def _fragments(pattern: str) -> Iterator[str]:
    """Yields each word, with a newline on each side where no star could continue it."""
    for word in _WORD.finditer(pattern):
        before = "" if pattern.endswith("*", 0, word.start()) else "\n"
        after = "" if pattern.startswith("*", word.end()) else "\n"
        yield before + word[0] + after
