"""Quotes the sentences of a Markdown body. Where the end of one is in doubt, the quote is longer."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from re import Match

from forgeplan_lsp.engine.formatting import clip, printable
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.markdown import Markdown

_QUOTED_WHOLE = ("Heading", "TableHead", "TableRow")
_QUOTED_BY_LINE = ("CodeBlock", "HtmlBlock")
_BLOCKS = (*_QUOTED_WHOLE, *_QUOTED_BY_LINE, "Paragraph", "Item", "List", "BlockQuote", "Rule")
_FULL_STOP = regex(r"""[.!?][*_)\]"'”»]{0,4}+\s[\s>]*+(?=[*_(\["'“«`]{0,4}+(?P<next>\w))|[。！？]""")
_ABBREVIATION = regex(r"(?i)(?<![\w-])(?:[^\W\d]|approx|cf|dr|esp|etc|excl|fig|incl|no|ref|sec|vs|см|напр)\Z")
_LONGEST_ABBREVIATION = 6
_LINE_END = regex(r"\n")
_OPENING_MARKS = regex(r"\A[\s>]*+(?:(?:[-*+]|#{1,6}|[0-9]{1,9}[.)])\s)?")
_MARGIN = regex(r"\n[ \t>]*+(?:(?:=++|-++)\s*+\Z)?")  # with a heading's underline


def quote_sentences(body: Markdown, offsets: Iterable[int], width: int) -> Iterator[tuple[int, str]]:
    """Yields each sentence, heading or table row that has one of the offsets, with the first of these."""
    edges = _find_edges(body)
    for index, inside in groupby(sorted(offsets), key=lambda offset: bisect_right(edges, offset)):
        offset = next(inside)
        before, rest = body.visible[edges[index - 1] : offset], body.visible[offset : edges[index]]
        yield offset, _clip_around(_OPENING_MARKS.sub("", before), rest, width)


def _find_edges(body: Markdown) -> list[int]:
    """Returns the offsets at which one sentence ends and the next begins, in order."""
    text = body.visible
    edges, unsplit = {body.content_start, len(text)}, set[int]()
    stops = [found.end() for found in _FULL_STOP.finditer(text, body.start) if _ends_sentence(body, found)]
    for name, start, end, _ in body.elements:
        if name in _BLOCKS:
            edges.update((start, end))
        if name in _QUOTED_BY_LINE:
            edges.update(found.end() for found in _LINE_END.finditer(text, start, end))
        elif name in _QUOTED_WHOLE:
            unsplit.update(stops[bisect_right(stops, start) : bisect_right(stops, end)])
    return sorted(edges | (set(stops) - unsplit))


def _ends_sentence(body: Markdown, stop: Match[str]) -> bool:
    if body.kind_at(stop.start()) != "prose":
        return False
    if stop["next"] is None:
        return True
    word_start = max(stop.start() - _LONGEST_ABBREVIATION, 0)
    return stop["next"].isupper() and not _ABBREVIATION.search(body.visible, word_start, stop.start())


def _clip_around(before: str, rest: str, width: int) -> str:
    """Joins the two parts on one line. If that is too long, it keeps the text near the joint."""
    whole, rest = _unwrap(before + rest), _unwrap(rest)
    start = min(len(whole) - len(rest) - width // 2, len(whole) - width + 1)
    is_start_kept = len(whole) <= width or start <= 0
    return printable(clip(whole if is_start_kept else "…" + whole[start:], width))


def _unwrap(text: str) -> str:
    return " ".join(_MARGIN.sub(" ", text).split())
