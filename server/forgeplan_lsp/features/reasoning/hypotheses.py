"""A decision's hypotheses: reading them, and the code action that makes room for them."""

from collections.abc import Iterator

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.content.sections import plan_append
from forgeplan_lsp.engine.formatting import clip
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.requirements.ids import Key
from forgeplan_lsp.engine.requirements.statements import find_extents, find_requirements
from forgeplan_lsp.engine.rules.verdict import Verdict
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.text import insert_text
from forgeplan_lsp.features.reasoning.own_words import find_sections
from forgeplan_lsp.operations.markup import Action

_TITLE = "Add three hypotheses to test"
_HEADING = regex(r"(?i)[\d. ]*+(?:hypothes[ei]s|гипотез[аы])\b")
# The prompts are comments, so nothing takes them for the author's words.
_BLANK_ITEMS = "".join(
    f"- **HYP-{number}**: <!-- {prompt} -->\n"
    "  - Prediction: <!-- What will you observe if it holds? -->\n"
    "  - Test: <!-- How will you find out? -->\n"
    for number, prompt in enumerate(
        ("What do you expect to be true?", "What is its strongest rival?", "What else could be true?"), 1
    )
)
_LINE = regex(r"\S.*+")
_EMPTY_FIELD = regex(r"(?:Prediction|Test):")


def offer_hypotheses(verdict: Verdict) -> Iterator[Action]:
    draft = verdict.artifact
    if not asks_for_adi(verdict) or not draft.is_decision or read_hypotheses(draft):
        return
    section = next(find_sections(draft, _HEADING), None)
    if section is None:
        yield Action(_TITLE, plan_append(draft, f"## Hypotheses\n\n{_BLANK_ITEMS}"))
    elif not draft.markdown.visible[section.start : section.end].strip():
        items = _BLANK_ITEMS.rstrip("\n")
        is_followed_directly = draft.text.value[section.start + 1 : section.start + 2].strip()
        spaced = f"\n\n{items}\n" if is_followed_directly else f"\n\n{items}"
        yield Action(_TITLE, plan_edit(draft, insert_text(section.start, spaced)))


def asks_for_adi(verdict: Verdict) -> bool:
    return verdict.winner is not None and verdict.winner.name == "draft_needs_adi"


def read_hypotheses(decision: Artifact) -> dict[Key, str]:
    """Each hypothesis with its prediction and test, on one line. The text is empty if it is still blank."""
    requirements, body, texts = find_requirements(decision), decision.markdown, {}
    for key, extent in find_extents(decision).items():
        if key.series.startswith("HYP-"):
            lines = _LINE.finditer(body.visible, requirements[key].line_span.end, extent.end)
            further = (line[0].rstrip() for line in lines if not body.is_in_code_block(line.start()))
            parts = (part.strip(" \t-*+") for part in (requirements[key].text, *further))
            written = " ".join(part for part in parts if part and not _EMPTY_FIELD.fullmatch(part))
            texts[key] = clip(written, limits.REQUIREMENT_TEXT_CHARS)
    return texts
