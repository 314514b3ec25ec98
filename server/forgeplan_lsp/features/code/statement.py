"""Quotes the opening of an artifact's Decision section."""

from itertools import pairwise

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.engine.syntax.sections import DECISION_HEADING, PROPOSAL_HEADING, find_sections
from forgeplan_lsp.features.code.blocks import Block, read_blocks

# "Decision criteria" and "Proposed alternatives" hold no decision.
_TITLE_ENDS = r"[*_]*+(?:$| ?[:(/—–]| - | [0-9]| and | & | и )"
_DECISION = rf"(?:{DECISION_HEADING})(?: outcome)?{_TITLE_ENDS}"
_PROPOSAL = (
    rf"(?:{PROPOSAL_HEADING})\w*+"
    rf"(?: (?:direction|solution|design|approach|changes?|решение|направление|подход))?{_TITLE_ENDS}"
)
_LONGEST = 600
_CUT = " […]"


@once_per_file
def read_statement(artifact: Artifact) -> str | None:
    """None if there is no such section, or it is not filled in. In an RFC, the proposal is one."""
    blocks = _read_first_section(artifact, _DECISION)
    if not blocks and artifact.kind == "rfc":
        blocks = _read_first_section(artifact, _PROPOSAL)
        if blocks and blocks[0].kind == "heading":  # its first part does not speak for the whole
            return None
    opening = _take_opening(blocks)
    if all(block.kind == "heading" for block in opening):
        return None
    return _shorten("\n".join(f"- {it.text}" if it.kind in ("item", "row") else it.text for it in opening))


def _read_first_section(artifact: Artifact, heading: str) -> list[Block]:
    for _, content in find_sections(artifact, heading):
        return list(read_blocks(artifact.markdown, content))
    return []


def _take_opening(blocks: list[Block]) -> list[Block]:
    """The first paragraph, list or table, with what it introduces."""
    for count, (block, following) in enumerate(pairwise(blocks), start=1):
        introduces = block.kind == "heading" or block.text.endswith(":")
        list_goes_on = block.kind in ("item", "row") and following.kind == block.kind
        if not introduces and not list_goes_on:
            return blocks[:count]
    return blocks


def _shorten(text: str) -> str:
    """Cuts before a code block, or else after a line, a sentence or a word, and marks the cut."""
    if len(text) <= _LONGEST:
        return text
    start = text[:_LONGEST]
    ends = (start.find("\n```"), start.rfind("\n"), start.rfind(". ") + 1, start.rfind(" "), len(start))
    return start[: next(end for end in ends if end > 0)] + _CUT
