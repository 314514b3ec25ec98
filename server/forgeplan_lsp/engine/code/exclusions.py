"""Recognizes wording in an Affected Files section that marks paths as not affected."""

import re
from dataclasses import dataclass
from typing import Literal

from forgeplan_lsp.engine.regex import regex

_NEGATION = r"""(?<![\w/.-])(?:
      (?:not|never|\w+n['’]t) \s++ (?:(?:to|be|been|being|directly)\s++)*+
      (?:(?:touch|chang|modif|affect|edit|alter|includ|govern|impact|cover)\w*+ | in[\s-]scope | part\s+of)
    | (?:un|non-)(?:touched|changed|modified|affected|altered)
    | no \s++ (?:code\s++)? (?:changes?|edits?|modifications?)
    | (?:out[\s-]of|outside(?:\s+of)?(?:\s+the)?) [\s-] scope | non-goals? | off[\s-]limits
    | exclu(?:ded?|des|ding|sions?) | except | (?:left|leave|kept|stays?) \s++ (?:alone|as[\s-]is)
    | не \s*+ (?:трога|тронут|затрагива|затронут|меня|измен|вход)\w*+ | без \s++ изменений
    | вне \s++ (?:scope|скоупа|рамок)
)(?![\w/-]|\.\w)"""
_FLAGS = re.IGNORECASE | re.VERBOSE
_ANY_NEGATION = regex(_NEGATION, _FLAGS)
_ONLY_NEGATION = regex(
    rf"""\W*+ (?:(?:is|are|will|must|do|does|remains?|stays?|left
        |explicitly|deliberately|intentionally)\s++)*+
    {_NEGATION} (?:\s++(?:needed|required|here|(?:by|in)\s+this\s+\w++))?
    \s*+ (?:$|[).,;:(|—–]|-\s) (?!\s*+(?:except|but|apart|other|кроме))""",
    _FLAGS,
)
_CHANGE = regex(r"\b(?:new|added|created|modified|changed|touched|affected(?! files))\b", re.IGNORECASE)
_CODE = regex(r"`[^`]*+`")
_EMPHASIS = regex(r"\*|(?<!\w)_++|_++(?!\w)")
_ASIDE = regex(r"\([^()]*+\)")
_SENTENCE_END = regex(r"[.;]\s++(?=\w)")
_LABEL = regex(r"\s*+(?:(?:\*\*|__)\w|<summary|[\w ]{1,40}+(?::|$))|.*:[\s*_`]*+$")


def excludes(lead_in: str) -> bool:
    """Whether a heading, a label or the start of a line says that the paths after it are not affected."""
    words = _words(lead_in)
    words = _ASIDE.sub(lambda aside: aside[0] if _ONLY_NEGATION.match(aside[0]) else "", words)
    clause = _SENTENCE_END.split(words)[-1]
    negation = _ANY_NEGATION.search(clause)
    return negation is not None and not _CHANGE.search(clause, 0, negation.start())


def is_excluding_remark(remark: str) -> bool:
    """Whether a remark excludes its path: `a.py (unchanged)` does, `a.py: the API is unchanged` does not."""
    return _ONLY_NEGATION.match(_words(remark.lstrip("`"))) is not None


def _words(markdown: str) -> str:
    return _EMPHASIS.sub(" ", _CODE.sub("code", markdown))


@dataclass(eq=False, repr=False)
class ExcludedBlocks:
    """Tracks, line by line, whether a line is under a heading, label or list item that excludes paths.

    `lead_in` is the part of a line before its first path, or the whole line if it has no path.
    """

    _heading_level: int | None = None
    _item_indent: int | None = None
    _label: Literal["above-list", "in-paragraph"] | None = None
    _label_has_paths: bool = False

    @property
    def is_inside(self) -> bool:
        return (self._heading_level, self._item_indent, self._label) != (None, None, None)

    def heading(self, line: str) -> None:
        level = len(line) - len(line.lstrip("#"))
        if self._heading_level is None or level <= self._heading_level:
            self._heading_level = level if excludes(line) else None
        self._item_indent = self._label = None

    def item(self, lead_in: str, indent: int, has_paths: bool) -> None:
        if self._item_indent is None or indent <= self._item_indent:
            self._item_indent = indent if excludes(lead_in) else None
        if self._label == "in-paragraph":
            self._label = None
        self._label_has_paths |= has_paths

    def text(self, lead_in: str, indent: int, has_paths: bool, opens_paragraph: bool) -> None:
        if self._item_indent is not None and indent > self._item_indent:
            return
        self._item_indent = None
        if _LABEL.match(lead_in):
            self._label, self._label_has_paths = None, False
            if excludes(lead_in):
                self._label = "in-paragraph" if has_paths else "above-list"
        elif opens_paragraph and self._label_has_paths and not indent:
            self._label = None
        self._label_has_paths |= has_paths

    def table(self, first_heading: str) -> None:
        if excludes(first_heading):
            self._label, self._label_has_paths = "above-list", False
