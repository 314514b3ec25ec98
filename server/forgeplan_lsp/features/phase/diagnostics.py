"""Problems with phase state files."""

from collections.abc import Iterator

from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.syntax.artifact import Artifact, find_whole_file_span
from forgeplan_lsp.engine.syntax.phase_state import StateFile, state_path, state_paths
from forgeplan_lsp.engine.syntax.records import FILE_START, Code, Problem
from forgeplan_lsp.engine.vocabulary import STATE_FOLDER

_CODES = (
    Code("unreadable-state", "error", "The state file is damaged or has a newer format"),
    Code("ambiguous-state", "warning", "A state file is named after an id that several artifacts have"),
)
# Not a warning: state files are usually git-ignored, so they outlast a switch to another branch.
_ORPHAN_CODES = (Code("orphaned-state", "information", "A state file does not belong to any artifact"),)


def _detect(context: Context, artifact: Artifact) -> Iterator[Problem]:
    workspace = context.workspace
    if error := workspace.state(artifact).error:
        yield Problem(
            "unreadable-state", f"{error} The phase is shown as unknown.", find_whole_file_span(artifact)
        )
    by_number = state_path(artifact.id)
    if by_number in workspace.files and workspace.graph.is_ambiguous(artifact.id):
        message = (
            f"Several artifacts have the id {artifact.id}, so {by_number} is ignored. "
            "Rename the file after the key of the artifact that it belongs to."
        )
        yield Problem("ambiguous-state", message, find_whole_file_span(artifact))


def _detect_orphan(context: Context, file: StateFile) -> Iterator[Problem]:
    workspace = context.workspace
    name = file.path.removeprefix(f"{STATE_FOLDER}/").removesuffix(".yaml")
    if any(file.path in state_paths(holder) for holder in workspace.graph.resolve(name)):
        return
    if any(name.lower() in path.lower() for path in workspace.unreadable):
        return  # probably its artifact, which is reported already
    message = (
        f"No artifact uses {file.path}. If the artifact was renamed, change this file's name and its "
        "artifact_id to the new id. If the artifact was deleted, delete this file."
    )
    yield Problem("orphaned-state", message, FILE_START)


FAMILY = Family(_CODES, Artifact, _detect)
ORPHANS = Family(_ORPHAN_CODES, StateFile, _detect_orphan, while_closed=True)
