"""Checks whether an artifact is ready to be activated."""

from collections.abc import Iterator
from typing import NamedTuple

from forgeplan_lsp.engine.content.findings import run_content_checks
from forgeplan_lsp.engine.content.placeholders import find_unfilled_blanks
from forgeplan_lsp.engine.content.table import MUST
from forgeplan_lsp.engine.formatting import exact, listing
from forgeplan_lsp.engine.rules.verdict import find_shown_verdict
from forgeplan_lsp.engine.score.trust import rests_on
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.verification.declared import only_say_files_exist
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.new.templates import extract_authored_text
from forgeplan_lsp.features.authoring.pack_content import HOW_TO_STATE_A_RESULT, has_content

_GATED_KINDS = ("prd", "rfc", "adr", "epic", "spec")
_MIN_BODY_BYTES = 100
_BLANKS_OF_A_TEMPLATE = 8  # each of Forgeplan's templates has at least this many


class Obstacle(NamedTuple):
    name: str
    message: str


_UNWRITTEN = Obstacle("an unwritten body", "The body has no text of your own yet. Write its sections.")


def find_blockers(workspace: Workspace, artifact: Artifact) -> list[Obstacle]:
    if artifact.is_evidence:
        return list(_pack_blockers(workspace, artifact))
    if artifact.kind in _GATED_KINDS:
        return list(_decision_blockers(workspace, artifact))
    has_sections = any(heading.level > 1 for heading in artifact.markdown.headings())
    return [_UNWRITTEN] if has_sections and not extract_authored_text(workspace, artifact) else []


def list_activation_warnings(workspace: Workspace, artifact: Artifact) -> Iterator[str]:
    """Yield warnings that do not block activation."""
    verdict, graph = find_shown_verdict(workspace, artifact), workspace.graph
    if verdict and verdict.bucket != "EXPLOIT" and artifact.needs_evidence and not artifact.is_evidence:
        yield f"{artifact.id} is not in EXPLOIT yet. Its R_eff is {exact(verdict.trust.r_eff)}."
    targets = (
        graph[edge.other]
        for edge in graph.outgoing(artifact.path)
        if rests_on(artifact, edge.relation, graph[edge.other])
    )
    if drafts := dict.fromkeys(
        target.id for target in targets if target.status == "draft" and not target.is_evidence
    ):
        yield f"It depends on drafts, which do not affect its score until they are active: {listing(drafts)}."
    if artifact.expired(workspace.now):
        yield f"It expired on {artifact.valid_until:%Y-%m-%d}. It stays stale until you renew it."
    if artifact.kind in _GATED_KINDS and (empty := _empty_sections(artifact)):
        yield f"These sections are empty: {listing(empty)}."


def _pack_blockers(workspace: Workspace, pack: Artifact) -> Iterator[Obstacle]:
    fields = read_evidence_fields(pack)
    if fields.verdict is None:
        yield Obstacle("no result", "The pack has no result. Add a `verdict:` line.")
    if fields.stated_level is None:
        yield Obstacle(
            "no congruence level", "The pack has no congruence level. Add a `congruence_level:` line."
        )
    has_passed_checks = pack.declared.has_recorded_pass and not only_say_files_exist(pack.checks)
    if not (has_passed_checks or has_content(workspace, pack)):
        yield Obstacle("no description", f"The pack states no result. {HOW_TO_STATE_A_RESULT}")


def _decision_blockers(workspace: Workspace, artifact: Artifact) -> Iterator[Obstacle]:
    for rule, severity, hit in run_content_checks(workspace, artifact):
        if hit.false_alarm:
            continue
        if severity == MUST:
            yield Obstacle(rule, f"{rule} (MUST): {hit.message}")
        elif rule == "no-stub-content":
            yield Obstacle("template text", hit.message)
    blanks = find_unfilled_blanks(artifact)
    if len(blanks) >= _BLANKS_OF_A_TEMPLATE:
        message = (
            f"The body has {len(blanks)} unfilled blanks such as `...` or `{{name}}`, "
            f"starting on line {artifact.text.line_of(blanks[0]) + 1}. Fill them in or remove them."
        )
        yield Obstacle("unfilled blanks", message)
    size = len(extract_authored_text(workspace, artifact).encode())
    if size == 0:
        yield _UNWRITTEN
    elif size < _MIN_BODY_BYTES:
        message = (
            f"The body is too short: {size} of at least {_MIN_BODY_BYTES} bytes, "
            "not counting headings, comments and template text."
        )
        yield Obstacle("a short body", message)
    if not workspace.scorer.own(artifact.path).evidence:
        yield Obstacle("no evidence", "It has no evidence.")


def _empty_sections(artifact: Artifact) -> list[str]:
    visible, headings = artifact.markdown.visible, list(artifact.markdown.headings())
    empty = []
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        has_subsections = following is not None and following.level > heading.level
        content = visible[heading.span.end : following.span.start if following else None]
        if heading.level == 2 and not has_subsections and not content.strip():
            empty.append(heading.title)
    return empty
