"""Quotes an artifact's invariants, each whole and with the words that introduce it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from forgeplan_lsp.engine.formatting import clip
from forgeplan_lsp.engine.requirements.ids import ID, Key, read_key, with_plain_punctuation
from forgeplan_lsp.engine.requirements.statements import find_extents, find_requirements
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.syntax.sections import find_sections
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.features.code.blocks import LONGEST_LABEL, Block, quote_span, read_blocks

_HEADING = (
    r"(?:(?:key|core|hard|design|technical|architectural|security|system|\w+ (?:and|&|и)"
    r"|ключевые|технические|архитектурные) )?(?:invariants?|constraints?|инварианты?|ограничения)(?![^\W_])"
)
_OPTIONS_HEADING = (
    r"(?:(?:considered|rejected|рассмотренные) )?(?:options|alternatives|варианты|альтернативы)\b"
)
_SERIES = ("I-", "INV-")


class Invariants(NamedTuple):
    items: list[str]
    notes: list[str]  # the text around the items, which may qualify them


class _Part(NamedTuple):
    headings: list[Block]  # those above it in the section, outermost first
    blocks: list[Block]


@once_per_file
def read_invariants(artifact: Artifact) -> Invariants:
    """The items under Invariants or Constraints, then each `I-1` or `INV-1` that is stated elsewhere."""
    found = Invariants([], [])
    options = [content for _, content in find_sections(artifact, _OPTIONS_HEADING)]
    sections = [content for _, content in find_sections(artifact, _HEADING)]
    for section in sections:
        if not _is_within(section, options):
            _read_section(artifact, section, found)
    quoted = set(map(_read_id, found.items))
    for key, extent in find_extents(artifact).items():
        if key.series in _SERIES and key not in quoted and not _is_within(extent, [*options, *sections]):
            found.items.append(quote_span(artifact.markdown, extent).strip("#| "))
    return found


def _is_within(span: Span, sections: list[Span]) -> bool:
    return any(start <= span.start < end for start, end in sections)


def _read_id(text: str) -> Key | None:
    found = ID.match(with_plain_punctuation(text).lstrip("`[*_"))
    return read_key(found) if found else None


def _read_section(artifact: Artifact, section: Span, found: Invariants) -> None:
    blocks = list(_split_numbered_lines(artifact, section))
    parts = list(_split_parts(_drop_summary_table(blocks)))
    found.notes.extend(it.text for it in blocks if it.kind == "heading" and len(it.text) > LONGEST_LABEL)
    for part in parts:
        titles = [clip(heading.text, LONGEST_LABEL) for heading in part.headings]
        is_one_invariant = titles and _read_id(titles[-1])
        if any(block.kind in ("item", "row") for block in part.blocks) and not is_one_invariant:
            _read_items(titles, part.blocks, found)
        elif titles:
            lines = (f"- {it.text}" if it.kind == "item" else it.text for it in part.blocks)
            found.items.append(_join_labels([*titles[:-1], part.headings[-1].text], "\n".join(lines)))
        else:
            (found.notes if len(parts) > 1 else found.items).extend(_join_code(part.blocks))


def _split_numbered_lines(artifact: Artifact, section: Span) -> Iterator[Block]:
    """Markdown reads `I-1: ...` and `I-2: ...` on adjacent lines as one paragraph."""
    numbered = {requirement.line_span.start for requirement in find_requirements(artifact).values()}
    for block in read_blocks(artifact.markdown, section):
        starts = sorted(numbered.intersection(range(*block.span))) if block.kind == "paragraph" else []
        if not starts:
            yield block
            continue
        for start, end in pairwise(sorted({*block.span, *starts})):
            span = Span(start, end)
            yield Block(
                "item" if start in numbered else "paragraph", span, quote_span(artifact.markdown, span)
            )


def _drop_summary_table(blocks: list[Block]) -> list[Block]:
    """Leaves out table rows whose ids a list states too, and the heading of such a table."""
    listed = {_read_id(block.text) for block in blocks if block.kind == "item"} - {None}
    kept: list[Block] = []
    for block in blocks:
        if block.kind != "row" or _read_id(block.text) not in listed:
            kept.append(block)
        elif kept and kept[-1].kind == "heading":
            kept[-1] = kept[-1]._replace(text="")
    return kept


def _split_parts(blocks: list[Block]) -> Iterator[_Part]:
    part = _Part([], [])
    for block in blocks:
        if block.kind != "heading":
            part.blocks.append(block)
            continue
        outer = [heading for heading in part.headings if heading.level < block.level]
        if _says_something(part):
            yield part
        part = _Part([*outer, block] if block.text else outer, [])
    if _says_something(part):
        yield part


def _says_something(part: _Part) -> bool:
    return bool(part.blocks or (part.headings and _read_id(part.headings[-1].text)))


def _read_items(titles: list[str], blocks: list[Block], found: Invariants) -> None:
    lead_in = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if block.kind in ("item", "row"):
            found.items.append(_join_labels([*titles, lead_in], block.text))
            continue
        is_before_items = following is not None and following.kind in ("item", "row")
        lead_in = _read_lead_in(block.text) if is_before_items and block.kind == "paragraph" else ""
        if lead_in != block.text:
            found.notes.append(block.text)


def _read_lead_in(paragraph: str) -> str:
    """Such as `Never do any of these:` or `Forbidden`. Without it, an item can say the opposite."""
    last_sentence = paragraph.rpartition(". ")[2]
    is_unfinished = not last_sentence.endswith((".", "!", "?"))
    return last_sentence if is_unfinished and len(last_sentence) <= LONGEST_LABEL else ""


def _join_labels(labels: list[str], text: str) -> str:
    return ": ".join(filter(None, [*(label.rstrip(":") for label in labels), text]))


def _join_code(blocks: list[Block]) -> list[str]:
    """The paragraphs, each with the code below it."""
    groups: list[list[str]] = []
    for block in blocks:
        if block.kind != "code" or not groups:
            groups.append([])
        groups[-1].append(block.text)
    return ["\n".join(group) for group in groups]
