"""What keeps an artifact's phase from being known."""

from collections.abc import Iterator

from forgeplan_lsp.diagnostics.family import Context, Family
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.phase_state import state_path
from forgeplan_lsp.engine.syntax.records import Code, Problem

_CODES = (
    Code("unreadable-state", "error", "The state file is damaged or too new"),
    Code("ambiguous-state", "warning", "A state file is named after an id that several artifacts have"),
)


def _detect(context: Context, artifact: Artifact) -> Iterator[Problem]:
    workspace = context.workspace
    if error := workspace.state(artifact).error:
        yield Problem("unreadable-state", f"{error} The phase counts as unknown.", artifact.id_span)
    by_number = state_path(artifact.id)
    if by_number in workspace.files and workspace.graph.is_ambiguous(artifact.id):
        message = (
            f"Several artifacts have the id {artifact.id}, so {by_number} belongs to none of them. "
            "Name it after the key of the one whose history it holds."
        )
        yield Problem("ambiguous-state", message, artifact.id_span)


FAMILY = Family(_CODES, Artifact, _detect)
